"""A momentum sweep as a plain vectorised loop, with gradients worked out by hand."""

import numpy as np

from benchmarks.cases import LOSSES


def _rosenbrock(x, y):
    gy = 200 * (y - x * x)
    return 2 * (x - 1) - 2 * x * gy, gy


def _two_wells(x, y):
    a, b = 6 * np.exp(-3 * ((x + 1) ** 2 + y * y)), 12 * np.exp(-3 * ((x - 1) ** 2 + y * y))
    return x / 2 + a * (x + 1) + b * (x - 1), y * (0.5 + a + b)


def _rastrigin(x, y):
    return tuple(2 * w + 20 * np.pi * np.sin(2 * np.pi * w) for w in (x, y))


GRADIENTS = {"rosenbrock": _rosenbrock, "two-wells": _two_wells, "rastrigin": _rastrigin}


def numpy_sweep(case):
    lr, beta = np.meshgrid(*(axis.values for axis in case.axes), indexing="ij")

    @np.errstate(all="ignore")
    def run():
        (x, y), p, q = case.scene.start, 0, 0
        for _ in range(case.scene.steps):
            gx, gy = GRADIENTS[case.name](x, y)
            p, q = beta * p + gx, beta * q + gy
            x, y = x - lr * p, y - lr * q
        return LOSSES[case.name](np, x, y)

    return run
