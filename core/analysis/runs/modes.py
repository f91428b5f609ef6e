"""A run near its minimum, one direction at a time: what the damping views plot."""

import math
from itertools import accumulate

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
    key, sharpest = run.rule.step_key, quadratic.curvatures[-1]
    products = np.linspace(0, 2.3, 260) ** 2
    if key is None:
        return roots(run.rule, run.settings, products * sharpest)
    return roots(run.rule, {**run.settings, key: products / sharpest}, sharpest)


@np.errstate(all="ignore")
def running_average(run: Run, path: Trajectory) -> tuple[int, Array, Array] | None:
    """The weight whose gradient swings most, that gradient at each step, and (1 − β)p."""
    characteristic, beta = run.rule.characteristic, run.settings.get("beta", math.nan)
    # On level ground, momentum is all that moves a run: it must fade by β at each step.
    if not characteristic or run.changing or characteristic(run.settings, 0.0)[1] != beta:
        return None
    gradients = path.details["gradient"][: path.last + 1]
    axis = int(np.nan_to_num(abs(np.diff(gradients, axis=0))).sum(0).argmax())
    p = list(accumulate(gradients[:, axis].tolist(), lambda p, g: beta * p + g))
    return axis, gradients[:, axis], (1 - beta) * np.array(p)
