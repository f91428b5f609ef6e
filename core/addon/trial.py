"""Runs a path on an engine. As a program, it tries the add-on in the folder that it is given."""

import sys
from pathlib import Path

from core.addon.place import activate
from core.analysis.runs.judging import trace_path
from core.engines.catalogue import ON_GPU
from core.engines.choice import Engines, require_engine
from core.errors import EngineError
from core.scene.gallery import OPENING, gallery_scene


def try_engine(name: str) -> tuple[bool, str]:
    """Whether it works, with its description or the reason why not."""
    scene = gallery_scene(OPENING)
    try:
        trace_path(scene, scene.runs[0], Engines(name))
    except EngineError as error:
        return False, str(error.fields["reason"])
    return True, require_engine(name).describe()


if __name__ == "__main__":
    activate(Path(sys.argv[1]))
    works, detail = try_engine(ON_GPU)
    print(detail)
    sys.exit(not works)
