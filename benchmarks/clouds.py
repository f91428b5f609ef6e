"""Clouds of 100,000 particles for 1,000 steps, float64, beside JAX."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.timing import available_engines, quickest
from core.analysis.cloud import final_particles
from core.cancel import CancelToken
from core.data.source import Generated
from core.engines.choice import Engines
from core.scene.model import Run, Scene

PARTICLES, STEPS, BATCH = 100_000, 1000, 8
DATA = Generated("line", 1000, 0.8, 3)


def jax_cloud(gradient, lr):
    @jax.jit
    def run(key):
        def step(w, key):
            gx, gy = gradient(*w, key)
            return (w[0] - lr * gx, w[1] - lr * gy), None

        return jax.lax.scan(step, (jnp.ones(PARTICLES),) * 2, jax.random.split(key, STEPS))[0]

    return lambda: np.asarray(run(jax.random.key(0)))


def noisy_bowl(x, y, key):
    noise = jax.random.normal(key, (2, PARTICLES))
    return x + noise[0], 5 * y + noise[1]


def line_minibatch(a, b, key):
    rows = jax.random.randint(key, (BATCH, PARTICLES), 0, DATA.rows, jnp.int32)
    x, y = (jnp.asarray(DATA.values(name))[rows] for name in "xy")
    error = a * x + b - y
    return (error * x).mean(0), error.mean(0)


CASES = {
    "noise on a bowl": (
        Scene("x^2/2 + 2.5y^2", start=(1, 1), steps=STEPS),
        {"lr": 0.1, "noise": 1},
        noisy_bowl,
    ),
    "minibatches of 8, line fit": (
        Scene("(a x + b - y)^2/2", start=(1, 1), steps=STEPS, data=DATA),
        {"lr": 0.02, "batch": BATCH},
        line_minibatch,
    ),
}


def main():
    jax.config.update("jax_enable_x64", True)
    engines = available_engines()
    for name, (scene, settings, gradient) in CASES.items():
        peer = PARTICLES * STEPS / quickest(jax_cloud(gradient, settings["lr"]))[0] / 1e3
        print(f"\n{name}, in millions of particle-steps a second\n  JAX     {peer:7.1f}")
        for engine in engines:
            particles = PARTICLES // (10 if engine == "numpy" else 1)
            ours = partial(
                final_particles,
                scene,
                Run("sgd", settings),
                particles,
                Engines(engine),
                CancelToken(),
            )
            speed = particles * STEPS / quickest(ours)[0] / 1e3
            print(f"  {engine:7} {speed:7.1f}, {speed / peer:.2f}x JAX ({particles:,} particles)")


if __name__ == "__main__":
    main()
