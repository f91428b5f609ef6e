"""A sweep as jit(vmap(scan)). It finds each cell's final loss, and no verdict."""

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.cases import LOSSES

jax.config.update("jax_enable_x64", True)

UNROLLS = (1, 2, 4, 10)


def momentum(gradient, start, lr, beta):
    def step(state, _):
        w, p = state
        p = [beta * each + g for each, g in zip(p, gradient(w), strict=True)]
        return ([x - lr * each for x, each in zip(w, p, strict=True)], p), None

    return step, (start, [0.0] * len(start))


def adam(gradient, start, lr, beta1, beta2=0.999, eps=1e-8):
    def step(state, _):
        w, m, v, first, second = state
        g, first, second = gradient(w), first * beta1, second * beta2
        m = [beta1 * old + (1 - beta1) * new for old, new in zip(m, g, strict=True)]
        v = [beta2 * old + (1 - beta2) * new * new for old, new in zip(v, g, strict=True)]
        rate, correction = lr / (1 - first), 1 / (1 - second)
        w = [
            x - rate * mean / (jnp.sqrt(correction * square) + eps)
            for x, mean, square in zip(w, m, v, strict=True)
        ]
        return (w, m, v, first, second), None

    return step, (start, [0.0] * len(start), [0.0] * len(start), 1.0, 1.0)


def jax_sweep(case, unroll):
    scene, rule = case.scene, {"momentum": momentum, "adam": adam}[case.run.optimizer]
    columns = [jnp.asarray(scene.data.values(name)) for name in "xy"] if scene.data else []

    def loss(w):
        return jnp.mean(LOSSES[case.name](jnp, *w, *columns))

    def run(lr, beta):
        step, state = rule(jax.grad(loss), list(scene.start), lr, beta)
        return loss(jax.lax.scan(step, state, None, scene.steps, unroll=unroll)[0][0])

    grids = np.meshgrid(*(axis.values for axis in case.axes), indexing="ij")
    cells, compiled = [jnp.array(grid.ravel()) for grid in grids], jax.jit(jax.vmap(run))
    return lambda: np.asarray(compiled(*cells)).reshape(grids[0].shape)
