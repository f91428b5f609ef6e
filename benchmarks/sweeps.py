"""A 512×512 sweep of momentum over γ and β, 300 steps, float64, beside JAX."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.timing import available_engines, measure
from core.engines.choice import Engines
from core.experiments.sweep import Axis, sweep
from core.gallery import GALLERY
from core.scene.model import Run, Scene

SIDE, STEPS = 512, 300
CASES = {
    "rosenbrock": (
        GALLERY["rosenbrock"].formula,
        lambda x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2,
        (-1.2, 1.0),
        (1e-5, 1e-2),
    ),
    "two wells": (
        GALLERY["two-wells"].formula,
        lambda x, y: (
            (x**2 + y**2) / 4
            - jnp.exp(-3 * (x + 1) ** 2 - 3 * y**2)
            - 2 * jnp.exp(-3 * (x - 1) ** 2 - 3 * y**2)
        ),
        (-2.7, 0.5),
        (1e-3, 1),
    ),
    "rastrigin": (
        GALLERY["rastrigin"].formula,
        lambda x, y: 20 + x**2 + y**2 - 10 * jnp.cos(2 * jnp.pi * x) - 10 * jnp.cos(2 * jnp.pi * y),
        (-2.45, 2.42),
        (1e-5, 1e-2),
    ),
    "a typed loss": (
        "log(1 + (x - y^2)^2) + sqrt(1 + x^2 + 4y^2)",
        lambda x, y: jnp.log(1 + (x - y**2) ** 2) + jnp.sqrt(1 + x**2 + 4 * y**2),
        (2.0, -1.0),
        (1e-3, 1),
    ),
}


def jax_sweep(loss, start, axes, unroll):
    def run(lr, beta):
        def step(state, _):
            x, y, p, q = state
            gx, gy = jax.grad(loss, (0, 1))(x, y)
            p, q = beta * p + gx, beta * q + gy
            return (x - lr * p, y - lr * q, p, q), None

        return loss(*jax.lax.scan(step, (*start, 0.0, 0.0), None, STEPS, unroll=unroll)[0][:2])

    grids = [jnp.array(g.ravel()) for g in np.meshgrid(*(a.values for a in axes), indexing="ij")]
    compiled = jax.jit(jax.vmap(run))
    return lambda: np.asarray(compiled(*grids)).reshape(SIDE, SIDE)


def main():
    jax.config.update("jax_enable_x64", True)
    engines = available_engines()
    print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}, at its best unroll")
    for name, (formula, loss, start, step_sizes) in CASES.items():
        axes = [Axis("lr", *step_sizes, SIDE, True), Axis("beta", 0, 0.99, SIDE)]
        scene, run = Scene(formula, start=start, steps=STEPS), Run("momentum")
        peers = [jax_sweep(loss, start, axes, unroll) for unroll in (1, 2, 4, 10)]
        first, peer = min((measure(each, 5) for each in peers), key=lambda times: times[1])
        print(f"\n{name}\n  JAX     {peer:7.1f} ms (first call {first:.0f})")
        for engine in engines:
            ours = partial(sweep, scene, run, axes, Engines(engine))
            first, warm = measure(ours, 1 if engine == "numpy" else 15)
            _, full = measure(partial(ours, stop_early=False), 1 if engine == "numpy" else 5)
            same = np.isclose(ours()["final_loss"], peers[0](), rtol=1e-6, atol=1e-9).mean()
            print(
                f"  {engine:7} {warm:7.1f} ms (first call {first:.0f}), {peer / warm:.2f}x JAX; "
                f"{full:.1f} ms without early stopping; {same:.0%} of cells equal JAX's"
            )


if __name__ == "__main__":
    main()
