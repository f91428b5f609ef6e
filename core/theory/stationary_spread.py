"""How widely a noisy run of a linear rule is spread about a minimum, once it has settled."""

from collections.abc import Mapping

import numpy as np

from core.arrays import Array
from core.optimizers.rule import Rule
from core.theory.roots import coefficients, margins


@np.errstate(all="ignore")
def stationary_covariance(
    rule: Rule, settings: Mapping[str, float], curvatures: tuple[Array, Array], noise: Array
) -> Array | None:
    """Solves the Lyapunov equation of the error, in the Hessian's eigenbasis. None if unstable."""
    values, vectors = curvatures
    if rule.characteristic is None or not rule.characteristic.is_affine_in_curvature:
        return None
    if values.min() <= 0 or not np.isfinite(noise).all():
        return None
    b, c = coefficients(rule, settings, values)
    if not np.min(margins(b, c)) > 0:
        return None
    # Noise enters where λ times the error does, so its gain is the polynomial's slope in λ.
    level_b, level_c = rule.characteristic(settings, 0.0)
    gain = np.vstack([np.diag((b - level_b) / values), np.diag((level_c - c) / values)])
    size = len(values)
    dynamics = np.block([[np.diag(b), np.eye(size)], [np.diag(-c), np.zeros((size, size))]])
    forcing = gain @ vectors.T @ noise @ vectors @ gain.T
    system = np.eye(forcing.size) - np.kron(dynamics, dynamics)
    state = np.linalg.solve(system, forcing.ravel()).reshape(forcing.shape)
    return np.asarray(vectors @ state[:size, :size] @ vectors.T)


def ellipse(centre: Array, covariance: Array) -> Array:
    """The outline at two standard deviations, which holds 86% of a normal cloud."""
    values, vectors = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centre + 2 * circle * np.sqrt(values.clip(0)) @ vectors.T)


@np.errstate(all="ignore")
def bell(centres: Array, mean: Array, covariance: Array) -> Array:
    """The share of a normal cloud in each of some even bins."""
    density = np.exp(-((centres - mean) ** 2) / (2 * covariance[0])) / np.sqrt(
        2 * np.pi * covariance[0]
    )
    return np.asarray(np.nan_to_num(density) * (centres[1] - centres[0]))
