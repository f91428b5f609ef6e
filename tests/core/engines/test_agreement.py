"""One table holds the engines to each other."""

import numpy as np
import pytest

from core.analysis.cloud import final_particles
from core.analysis.maps.sweep import SweepAxis, sweep
from core.analysis.runs.judging import trace_path
from core.cancel import CancelToken
from core.data.source import Generated
from core.engines.choice import Engines
from core.expr.vocabulary import FUNCTIONS
from core.optimizers import RULES
from core.scene.gallery import GALLERY, gallery_scene
from tests.support import path_of, sampler_of, scene_of

OTHERS = ["native", "optimised", "emulated", pytest.param("cupy", marks=pytest.mark.gpu)]
pytestmark = pytest.mark.parametrize("engine", OTHERS, indirect=True)
FIRST_ORDER = [name for name, rule in RULES.items() if not rule.on_host]


def assert_sweeps_agree(scene, run, axes, engine):
    ours, reference = (sweep(scene, run, axes, Engines(name)) for name in (engine, "numpy"))
    np.testing.assert_array_equal(ours["verdict"], reference["verdict"])
    np.testing.assert_array_equal(ours["steps"], reference["steps"])
    np.testing.assert_allclose(ours["final_loss"], reference["final_loss"], rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize("name", GALLERY)
def test_gallery(name, engine):
    scene = gallery_scene(GALLERY[name])
    scene = scene_of(
        scene.loss, scene.start, scene.runs[-1].spec, 60, constants=scene.constants, data=scene.data
    )
    run = scene.runs[0]
    ours, reference = (trace_path(scene, run, Engines(each)) for each in (engine, "numpy"))
    np.testing.assert_allclose(ours.weights, reference.weights, rtol=0, atol=1e-10)
    axes = [
        SweepAxis("lr", run.settings["lr"] / 100, run.settings["lr"], 9, True),
        SweepAxis(
            "beta" if "beta" in run.settings else "batch",
            0.6,
            0.9 if "beta" in run.settings else 9,
            5,
        ),
    ]
    assert_sweeps_agree(scene, run, axes, engine)


@pytest.mark.parametrize("name", FIRST_ORDER)
def test_every_rule_over_starts(name, engine):
    noise = ",noise=0.1" if "noise" in RULES[name].accepted else ""
    spec = f"{name}:lr=0.05{noise}" if "lr" in RULES[name].accepted else name
    scene = scene_of("x^2 + 3y^2 + x y", (1, 1), spec, 70, seed=5)
    assert_sweeps_agree(
        scene, scene.runs[0], [SweepAxis("x", -2, 2, 11), SweepAxis("y", -1, 1, 7)], engine
    )


def test_plain_arithmetic_is_identical_through_chaos_cycles_and_divergence(engine):
    scene = scene_of("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", (-0.5, 0.5), "momentum", 300)
    axes = [SweepAxis("lr", 1e-3, 0.1, 67, True), SweepAxis("beta", 0, 1.1, 31)]
    ours, reference = (sweep(scene, scene.runs[0], axes, Engines(e)) for e in (engine, "numpy"))
    assert len(np.unique(ours["verdict"])) == 4
    np.testing.assert_equal(ours, reference)


def test_leaving_the_domain(engine):
    scene = scene_of("x log(x)", 2, "gd", 100)
    assert_sweeps_agree(scene, scene.runs[0], [SweepAxis("lr", 1.1, 3, 40)], engine)
    assert path_of("x log(x)", 2, "gd:lr=3", 100, engine).verdict.label == "undefined"


def test_every_function(engine):
    arguments = ["x/3", "y + 2", "x y"]
    terms = [f"{name}({', '.join(arguments[: f.fewest])})" for name, f in FUNCTIONS.items()]
    terms = [
        term.replace("x/3", "x + 1")
        if term.startswith(("acosh", "asec(", "acsc(", "acoth"))
        else term
        for term in terms
    ]
    points = np.random.default_rng(0).uniform(0.1, 2, (101, 2))
    ours, reference = (sampler_of(" + ".join(terms), name) for name in (engine, "numpy"))
    assert np.isfinite(reference.gradient(points)).all()
    np.testing.assert_allclose(ours.value(points), reference.value(points), rtol=1e-13)
    np.testing.assert_allclose(
        ours.gradient(points), reference.gradient(points), rtol=1e-11, atol=1e-11
    )


@pytest.mark.parametrize(
    "spec",
    [
        "gd:lr=0.1",
        "sgd:lr=0.1,batch=11,shuffle=1",
        "adam:lr=0.1,batch=3,noise=0.1,schedule=cosine,beta_schedule=warmup",
    ],
)
def test_tables_minibatches_and_schedules(spec, engine):
    scene = scene_of(
        "(tanh(a x + b) - y)^2 + a^2/9", (1, 1), spec, 40, data=Generated("neuron", 37, 0.3, 2)
    )
    run = scene.runs[0]
    ours, reference = (trace_path(scene, run, Engines(each)) for each in (engine, "numpy"))
    np.testing.assert_allclose(ours.weights, reference.weights, rtol=0, atol=1e-12)
    assert_sweeps_agree(
        scene, run, [SweepAxis("lr", 0.01, 0.2, 5), SweepAxis("a", -1, 1, 9)], engine
    )
    if run.is_noisy:
        clouds = [
            final_particles(scene, run, 101, Engines(each), CancelToken())
            for each in (engine, "numpy")
        ]
        np.testing.assert_allclose(*clouds, rtol=0, atol=1e-12)
        np.testing.assert_array_equal(clouds[0][0], ours.weights[-1])
