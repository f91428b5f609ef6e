"""Theory's advice holds in the long run and near the minimum, so it is tried before it is given."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec import structs

from core.experiments.paths import Path
from core.scene.model import Run
from core.theory.diagnosis import Diagnosis
from core.theory.roots import rate
from core.verdict import Verdict

SETTLED = 1e-6  # of the error


@np.errstate(all="ignore")
def tried(run: Run, path: Path, diagnosis: Diagnosis, trace: Callable[[Run], Path]) -> Diagnosis:
    well, theory, _ = diagnosis
    if not (well and theory and theory.advice):
        return diagnosis
    if run.is_noisy:  # the floor matters then, and not the rate
        return diagnosis._replace(theory=replace(theory, advice=None))
    advised = structs.replace(run, settings=run.settings | dict([theory.advice]))
    factor = min(float(rate(run.rule, advised.settings, well.curvatures)), 1)
    is_certain = well.exact and factor**path.last < SETTLED
    if is_certain or _is_better(trace(advised), path):
        return diagnosis
    return diagnosis._replace(theory=replace(theory, advice=None, refuted=True))


def _is_better(trial: Path, path: Path) -> bool:
    if trial.is_lost or trial.verdict == Verdict.CYCLING:
        return False
    if path.stationary == "minimum":
        return trial.stationary == "minimum" and trial.reached < path.reached
    to_beat = path.losses[0] if path.is_lost else _late_loss(path)
    return trial.stationary == "minimum" or bool(_late_loss(trial) < to_beat)


def _late_loss(path: Path) -> float:
    """The highest of the last tenth, since a ringing run passes through its minimum."""
    return float(path.losses[-1 - path.last // 10 :].max())
