"""A run near its minimum, one direction at a time: what the damping views plot."""

import numpy as np

from core.analysis.runs.diagnosis import LocalQuadratic
from core.analysis.runs.trajectory import Trajectory
from core.arrays import Array
from core.scene.model import Run
from core.theory.roots import roots


@np.errstate(all="ignore")
def errors_of(path: Trajectory, quadratic: LocalQuadratic) -> Array:
    """[step, direction]"""
    return np.asarray((path.weights - quadratic.minimum) @ quadratic.directions)


@np.errstate(all="ignore")
def envelopes(errors: Array, pairs: Array, exact: bool) -> tuple[int, Array]:
    """The step from which theory applies, and from there its bound on each direction's error."""
    size = abs(errors).sum(-1)
    far = np.flatnonzero(size > 0.2 * size[0])
    first = 0 if exact or not len(far) or far[-1] + 3 > len(size) else int(far[-1])
    if len(size) < 2:
        return 0, abs(errors)
    now, following = errors[first : first + 2]
    (larger, smaller), k = pairs.T, np.arange(len(size) - first)[:, None]
    share = (following - smaller * now) / (larger - smaller)
    by_modes = abs(share) * abs(larger) ** k + abs(now - share) * abs(smaller) ** k
    # Near a double root the two modes are huge and cancel; this bound holds there too.
    by_steps = abs(now) * abs(larger) ** k + k * abs(following - larger * now) * abs(larger) ** (
        k - 1
    ).clip(0)
    return first, np.fmin(by_modes, by_steps)


@np.errstate(all="ignore")
def phase_of(path: Trajectory, quadratic: LocalQuadratic) -> Array:
    """[step, direction, (error, velocity)]"""
    errors = errors_of(path, quadratic)
    return np.stack([errors, np.diff(errors, axis=0, prepend=errors[:1])], -1)


def root_locus(run: Run, quadratic: LocalQuadratic) -> Array:
    """Where the roots go as γλ grows from 0, with the other settings as they are."""
    step_sizes = np.linspace(0, 2.3, 260) ** 2 / quadratic.curvatures[-1]
    return roots(run.rule, {**run.settings, "lr": step_sizes}, quadratic.curvatures[-1])


@np.errstate(all="ignore")
def running_average(run: Run, path: Trajectory) -> tuple[int, Array, Array] | None:
    """The weight whose gradient swings most, that gradient at each step, and (1 − β)p."""
    if run.optimizer not in ("momentum", "nesterov", "heavy-ball") or run.changing:
        return None
    gradients, carried = (
        path.details[name][: path.last + 1] for name in ("gradient", "term carried")
    )
    axis = int(np.nan_to_num(abs(np.diff(gradients, axis=0))).sum(0).argmax())
    p = gradients[:, axis] - np.nan_to_num(carried[:, axis] / run.settings["lr"])
    return axis, gradients[:, axis], (1 - run.settings["beta"]) * p
