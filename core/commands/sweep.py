"""descent-lab sweep"""

import math
import os
import sys
from argparse import Namespace
from contextlib import nullcontext

import numpy as np

from core.analysis.maps.colouring import measures_of
from core.analysis.maps.sweep import SweepAxis, can_vary, sweep, varied_weights
from core.commands.map_picture import is_ours, write_map
from core.commands.options import one_run, scene_from
from core.commands.progress_bar import progress
from core.commands.reporting import describe, report_handovers
from core.engines.choice import Engines
from core.errors import UserError
from core.expr.numbers import read_count, read_number
from core.expr.vocabulary import symbol_named
from core.scene.gallery import entry_with
from core.scene.model import Run, Scene
from core.system.files import replacing
from core.verdict import Verdict


def main(options: Namespace) -> None:
    if len(options.vary) > 2:
        raise UserError("a sweep has one or two --vary, not {count}", count=len(options.vary))
    scene, engines = scene_from(options), Engines(options.engine)
    axes = [_axis(text, scene) for text in options.vary]
    run = one_run(scene, options, lambda run: {a.name for a in axes} <= set(can_vary(scene, run)))
    cells = math.prod(axis.cells for axis in axes)
    output = options.output
    picture = output.parent / f"{output.stem}.png"
    only_picture = output.suffix.lower() == ".png"
    drawn = only_picture or not os.path.lexists(picture) or is_ours(picture)
    with replacing(output if only_picture else picture) if drawn else nullcontext() as image:
        with nullcontext() if only_picture else replacing(output) as arrays:
            with progress(cells, "cells") as token:
                results = sweep(scene, run, axes, engines, token)
            if arrays:
                values = {axis.name: axis.values for axis in axes}
                names = np.array([verdict.label for verdict in Verdict])
                np.savez(arrays, allow_pickle=False, **results, **values, verdict_names=names)
        if image:
            measure = measures_of(scene)[0]
            write_map(image, results, axes, scene.steps, _titles(scene, run, axes), measure)
    if not drawn:
        print(f"{picture} is not a sweep's picture, so it was left as it is", file=sys.stderr)
    report_handovers(engines)
    counts = np.bincount(results["verdict"].ravel())
    tally = ", ".join(f"{n:,} {Verdict(i).label}" for i, n in enumerate(counts) if n)
    print(f"{run.optimizer} on the {engines.used} engine: {tally}", file=sys.stderr)


def _axis(text: str, scene: Scene) -> SweepAxis:
    name, _, rest = text.partition("=")
    parts = [part.strip() for part in rest.split(":")]
    if len(parts) < 3 or parts[3:] not in ([], ["log"]):
        raise UserError("--vary takes NAME=LO:HI:N or NAME=LO:HI:N:log, not “{text}”", text=text)
    name = name.strip()
    if symbol_named(name) in varied_weights(scene):
        name = symbol_named(name)
    if name in ("steps", "verdict", "file"):  # which the arrays' file needs for itself
        raise UserError("cannot vary {name}: a sweep's file uses that name", name=name)
    low, high = (read_number(part, f"each end of {name}") for part in parts[:2])
    if not math.isfinite(high - low):
        raise UserError("the ends of {name} are too far apart to be divided", name=name)
    return SweepAxis(name, low, high, read_count(parts[2], f"N of {name}"), len(parts) == 4)


def _titles(scene: Scene, run: Run, axes: list[SweepAxis]) -> tuple[str, str]:
    entry, varied = entry_with(scene.loss, scene.data), {axis.name for axis in axes}
    start = dict(zip(varied_weights(scene), scene.start_of(run), strict=False))
    values = run.settings | start | scene.constants
    fixed = [f"{name}={value:g}" for name, value in values.items() if name not in varied]
    return (
        f"{run.optimizer} on {entry.title if entry else scene.loss or describe(scene)}",
        ", ".join([f"{scene.steps} steps", *fixed]),
    )
