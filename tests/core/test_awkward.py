"""Landscapes that a student types to break the app: their verdicts, views and ranges."""

import json
import math

import numpy as np
import pytest

from core.analysis.defaults import framed
from core.analysis.outcome import outcome_of
from core.analysis.surveyed_edits import with_loss
from core.analysis.terrain.loss_axis import fit_loss_axis
from core.analysis.terrain.surfaces import contours_of, curves_of, surfaces_of
from core.cancel import CancelToken
from core.scene.gallery import OPENING, gallery_scene
from tests.support import sampler_of, scene_of

ACKLEY = "-20exp(-0.2sqrt((x^2+y^2)/2)) - exp((cos(2pi x)+cos(2pi y))/2) + e + 20"

# loss, start, rule, γ, and the summary's fields that follow from the update rule by hand
RUNS = [
    # poles
    ("1/x", "0", "gd", 1, {"verdict": "undefined", "steps": 0}),
    ("1/x", "-1", "gd", 1, {"verdict": "undefined", "steps": 1}),
    ("1/x", "1", "gd", 1, {"verdict": "unfinished"}),
    ("1/x", "-1", "gd", 0.001706, {"verdict": "unfinished"}),  # flung far at the end, and still
    ("1/x^2 + x^2", "2", "gd", 0.1, {"stationary": "minimum", "final": [1]}),
    ("log(x^2)", "1", "lion:schedule=0.8^k", 0.3, {"verdict": "unfinished"}),
    ("log(x)", "0.22", "lbfgs", 1, {"verdict": "unfinished"}),
    ("1/x", "-1", "lbfgs", 1, {"verdict": "unfinished"}),
    # partial domains
    ("sqrt(x)", "1", "gd", 4, {"verdict": "undefined", "steps": 1}),
    ("sqrt(x)", "0", "gd", 1, {"stationary": "minimum", "steps": 0}),
    ("x - log(x)", "3", "gd", 0.5, {"stationary": "minimum", "final": [1]}),
    ("sqrt(-1 - x^2)", "0", "gd", 1, {"verdict": "undefined", "steps": 0}),
    # kinks, from exactly on them
    ("|x|", "0", "momentum", 1, {"stationary": "minimum", "steps": 0}),
    ("-|x|", "0", "gd", 1, {"stationary": "maximum", "steps": 0}),
    ("|x| + |y|", "0,1", "gd", 0.25, {"stationary": "minimum", "steps": 4}),
    ("|x| + |y|", "0,1", "gd", 0.75, {"verdict": "cycling"}),
    ("max(x, y)", "1,1", "gd", 1, {"verdict": "unfinished", "final": [-99, -99]}),
    (ACKLEY, "0,0", "nesterov", 0.1, {"stationary": "minimum", "steps": 0, "final": [0, 0]}),
    ("sqrt(x^2 + y^2)", "0,2", "gd", 1, {"stationary": "minimum", "steps": 2}),
    # flat, and unbounded below
    ("0x + 0y + 3", "1,2", "adam", 1, {"stationary": "flat", "steps": 0, "final_loss": 3}),
    ("floor(x)", "0.5", "gd", 1, {"stationary": "flat", "steps": 0}),
    ("x", "0", "gd", 1, {"verdict": "unfinished", "final_loss": -200}),
    ("-exp(x)", "0", "gd", 1, {"verdict": "diverged"}),
    ("x^3", "0", "gd", 1, {"stationary": "saddle", "steps": 0}),
    # extreme values: the error halves at each step, and 2⁻²⁰ < 10⁻⁶ < 2⁻¹⁹
    ("1e300x^2", "1", "gd", 2.5e-301, {"stationary": "minimum", "steps": 20}),
    ("1e-300x^2", "1", "gd", 2.5e299, {"stationary": "minimum", "steps": 20}),
    ("1e300 + x^2", "1", "gd", 0.25, {"stationary": "minimum", "steps": 20}),
    ("1e-300x^2", "1", "gd", 1, {"verdict": "unfinished"}),
    ("1e300x^2", "1e5", "gd", 0, {"verdict": "unfinished"}),  # the loss overflows from the start
    ("1e308x^2", "0.1", "gd", 0, {"verdict": "unfinished"}),  # the curvature does
    # far from the origin, or from the start: 10⁷ × 2⁻³⁷ < 10⁻⁴ < 10⁷ × 2⁻³⁶
    ("x^2", "1e7", "gd", 0.25, {"stationary": "minimum", "steps": 37}),
    ("x^2/2 + 2exp(-x^2)", "1e7", "gd", 1, {"stationary": "maximum", "steps": 1}),
    ("x^2 + 3|x|", "1e7", "gd", 0.25, {"verdict": "cycling"}),
    ("(x - 1e9)^2", "0", "gd", 0.25, {"stationary": "minimum", "steps": 44}),
    ("(x - 1e100)^2", "0", "gd", 0.25, {"stationary": "minimum", "final": [1e100]}),
    # γ = 0, γ = 10⁶, β = 1
    ("x^2", "1", "momentum", 0, {"verdict": "unfinished", "final": [1]}),
    ("x^2", "1", "gd", 1e6, {"verdict": "diverged"}),
    ("sin(x)", "1", "adam", 1e6, {"verdict": "unfinished"}),
    ("x^2", "1", "momentum:beta=1", 0.5, {"verdict": "cycling"}),
    ("(x - 1e9)^2", "0", "momentum:beta=1", 1e-9, {"verdict": "unfinished"}),
]


@pytest.mark.parametrize("engine", ["numpy", "native"])
@pytest.mark.parametrize(("loss", "start", "rule", "step_size", "expected"), RUNS)
def test_a_run_and_a_sweep_give_the_true_verdict(
    loss, start, rule, step_size, expected, engine, cli
):
    spec = f"{rule}{',' if ':' in rule else ':'}lr={step_size}"
    scene = f"--loss '{loss}' --start {start} --optimizer '{spec}' --engine {engine}"
    (run,) = json.loads(cli(f"run --json {scene}")[1])["runs"]
    assert {name: run.get(name) for name in expected} == {
        name: pytest.approx(value) for name, value in expected.items()
    }
    if rule != "lbfgs":
        assert cli(f"sweep {scene} --vary lr={step_size}:{step_size}:2 -o a.npz")[0] == 0
        with np.load("a.npz") as cells:
            assert cells["verdict_names"][cells["verdict"]].tolist() == [run["verdict"]] * 2
            assert cells["steps"].tolist() == [run["steps"]] * 2


@pytest.mark.parametrize(
    ("loss", "minimum"),
    [("-exp(-(x - 500)^2 - (y + 70)^2)", (500, -70)), ("(x - 1e100)^2 + y^2", (1e100, 0))],
)
def test_a_minimum_that_cannot_be_seen_from_the_origin_is_found(loss, minimum):
    region = with_loss(gallery_scene(OPENING), loss).view.region
    assert np.mean(region, axis=1) == pytest.approx(minimum, abs=1e-3)


@pytest.mark.parametrize("count", [400, 401, 777])
@pytest.mark.parametrize(
    ("loss", "low", "high"),
    [
        ("1/x", -5, 5),  # 4% of the view is 0.2 wide
        ("1/(x - 1)^2", 1 / 3.5**2, 100),
        ("-1/(x^2 + 0.01)", -100, -1 / 6.26),  # a well, which is shown to its floor
        ("1e300 + x^2", 5e299, 1.5e300),
        ("0x", -0.5, 0.5),
    ],
)
def test_a_curves_range_leaves_out_only_the_tip_of_a_pole(loss, low, high, count):
    (curve,) = curves_of(sampler_of(loss), ((-2.5, 2.5),), count)
    assert (curve.low, curve.high) == pytest.approx((low, high), rel=0.25)


def test_a_range_near_overflow_leaves_room_for_margins():
    (curve,) = curves_of(sampler_of("1e308x"), ((-2.5, 2.5),), 100)
    assert math.isfinite(10 * (curve.high - curve.low))
    assert np.isfinite(np.diff(framed(scene_of("x", -1.7e308, "gd")).view.region)).all()


@pytest.mark.parametrize("loss", ["1e300(x^2 + y^2)", "1e-300(x^2 + y^2)", "x^2 + y^2 + 1e300"])
def test_contours_ignore_scale_and_offset(loss):
    box = ((-2.0, 2.0), (-1.0, 3.0))
    (found,), (plain,) = (
        contours_of(sampler_of(f), box, box, (30, 30)) for f in (loss, "x^2 + y^2")
    )
    np.testing.assert_allclose(found.shades, plain.shades, atol=1e-9)


def test_a_surfaces_heights_are_those_of_the_whole_loss():
    (surface,) = surfaces_of(sampler_of("x^2 + y^2 - 7"), ((-2.0, 2.0), (-2.0, 2.0)))
    assert surface.height_scale.inverse(surface.heights[[0, 128], [0, 128]]) == pytest.approx(
        [1, -7]
    )


@pytest.mark.parametrize("losses", [[-1.5, -6], [0.47, 0.12], [1e308, 1.79e308], [-1.79e308, 1]])
def test_the_loss_axis_has_labels_to_read_it_by(losses):
    ticks = fit_loss_axis([np.array(losses)], [], None).ticks(20)
    assert len(ticks) >= (1 if min(losses) >= 1e308 else 2)


def test_loss_axes_600_decades_apart_can_be_compared():
    huge, tiny = (fit_loss_axis([np.array([1, 2]) * size], [], None) for size in (1e300, 1e-300))
    assert (huge.holds(tiny), tiny.holds(huge), huge.holds(huge)) == (False, False, True)


@pytest.mark.parametrize("decades", range(3, 20))
def test_a_low_plot_still_shows_that_its_axis_is_logarithmic(decades):
    ticks = fit_loss_axis([np.array([11, 10.0**-decades])], [], None).ticks(3)
    assert len([gap for _, gap in ticks if gap]) >= 2


@pytest.mark.parametrize(("start", "smooth"), [((0, 0), False), ((1, 1), True)])
def test_theory_is_not_offered_on_the_tip_of_a_cone(start, smooth):
    outcome = outcome_of(scene_of(ACKLEY, start, "gd:lr=0.005"), "auto", CancelToken())
    assert outcome.paths[0].stationary == "minimum"
    assert (outcome.diagnoses[outcome.paths[0]].theory is not None) == smooth


@pytest.mark.parametrize(
    ("axis", "status"),
    [("lr=0:5e-324:3", 0), ("lr=1e300:1.0000000000000002e300:3:log", 0), ("x=-1e308:1e308:3", 2)],
)
def test_a_sweep_over_an_extreme_span_is_drawn_or_refused(axis, status, cli):
    assert cli(f"sweep --vary {axis} -o a.png")[0] == status
