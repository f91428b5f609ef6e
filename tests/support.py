"""Short ways to build scenes and run them."""

import json
from pathlib import Path

import numpy as np

from core.analysis.advice.advice import advise
from core.analysis.defaults import completed
from core.analysis.outcome import outcome_of
from core.analysis.runs.judging import trace_path
from core.analysis.terrain.sample import Sampler
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.objectives.landscape import landscape_of
from core.scene.model import Scene
from core.scene.spec import read_spec

ROOT = Path(__file__).parent.parent


def cases(name):
    return json.loads((ROOT / "tests/cases" / f"{name}.json").read_text(encoding="utf-8"))


def scene_of(loss, start, spec, steps=200, rules=(), **fields):
    start = tuple(map(float, np.atleast_1d(start)))
    return completed(
        Scene(loss, start=start, steps=steps, runs=(read_spec(spec, dict(rules)),), **fields)
    )


def path_of(loss, start, spec, steps=200, engine="native", **fields):
    scene = scene_of(loss, start, spec, steps, **fields)
    return trace_path(scene, scene.runs[0], Engines(engine))


def sampler_of(text, engine="numpy", **constants):
    return Sampler(landscape_of(text, constants), Engines(engine))


def advice_on(scene, engine="auto"):
    """Each run's case, and what its card says."""
    cases = outcome_of(scene, engine, CancelToken()).cases
    return [(case, advise(case, Engines(engine), CancelToken())) for case in cases]
