"""Random rules against Python's own evaluation of them, and random text against the reader."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from core.analysis.runs.anatomy import anatomy_of
from core.analysis.runs.judging import trace_path
from core.engines.choice import Engines
from core.errors import UserError
from core.optimizers import RULES
from core.optimizers.typed import typed_rule
from core.theory.roots import rate
from tests.core.properties.budget import examples
from tests.support import advice_on, scene_of

LOSS, START, STEPS = "(x - 1)^2 + 2y^2 + x y + x^4/4", (0.7, -0.4), 4
SETTINGS = {"lr": 0.11, "beta": 0.6, "c": 0.8}


def gradient(v):
    x, y = np.broadcast_to(v, 2)
    return np.array([2 * (x - 1) + y + x**3, 4 * y + x])


def loss(v):
    x, y = np.broadcast_to(v, 2)
    return (x - 1) ** 2 + 2 * y**2 + x * y + x**4 / 4


def grown(parts):
    forms = ["({} + {})", "({} - {})", "({} * {})", "({} / (2 + abs({})))", "dot({}, {})"]
    forms += [
        "(lr * {} - beta * {})",
        "(-{})",
        "tanh({})",
        "norm({})",
        "sum({})",
        "clip({}, -c, c)",
    ]
    forms += ["grad({})", "loss({})", "hvp({})", "max({}, {})"]
    return st.builds(lambda form, a, b: form.format(a, b), st.sampled_from(forms), parts, parts)


EXPRESSIONS = st.recursive(st.sampled_from([*"wwggppqk", *SETTINGS, "0.5"]), grown, max_leaves=5)


@st.composite
def rules(draw):
    starts = draw(st.sampled_from([[], [("p", "w")], [("q", "c * g")], [("p", "0.5")]]))
    lines = [(name, draw(EXPRESSIONS)) for name in draw(st.permutations("pqw"))]
    return starts, [(n, f"w - lr * {text}" if n == "w" else text) for n, text in lines]


def evaluated(starts, lines):
    names = {"w": np.array(START), "p": 0.0, "q": 0.0, **SETTINGS}
    both = lambda v: np.broadcast_to(v, 2)  # noqa: E731
    names |= {"grad": gradient, "loss": loss, "tanh": np.tanh, "clip": np.clip, "max": np.maximum}
    names |= {"dot": lambda u, v: both(u) @ both(v), "sum": lambda v: both(v).sum()}
    names |= {"norm": lambda v: np.linalg.norm(both(v))}
    for k in range(STEPS):
        hessian = np.array([[2 + 3 * names["w"][0] ** 2, 1], [1, 4]])
        names |= {"k": k, "g": gradient(names["w"]), "hvp": lambda v, h=hessian: h @ both(v)}
        for name, text in [*starts * (k == 0), *lines]:
            names[name] = eval(text, names)
        yield names["w"]


@examples(60)
@given(rules(), st.sampled_from(["numpy", "numpy", "native"]))
def test_a_rule_does_what_python_does_and_its_terms_add_up(rule, engine):
    starts, lines = rule
    text = "\n".join([*(f"start {n} = {t}" for n, t in starts), *(f"{n} = {t}" for n, t in lines)])
    try:
        keys = typed_rule("mine", text).accepted.keys() & SETTINGS.keys()
    except UserError as error:
        assert "at most 4" in str(error)
        assume(False)
    with np.errstate(all="ignore"):
        expected = np.array(list(evaluated(starts, lines)))
    assume(abs(expected).max() < 1e3)
    spec = "mine:" + ",".join(f"{key}={SETTINGS[key]}" for key in sorted(keys))
    scene = scene_of(LOSS, START, spec, STEPS, rules={"mine": text})
    path = trace_path(scene, scene.runs[0], Engines(engine))
    np.testing.assert_allclose(path.weights[1:], expected, rtol=1e-9, atol=1e-11)
    anatomy = anatomy_of(scene.runs[0], path, 2, STEPS, 1)
    np.testing.assert_allclose(anatomy.after, expected[2], rtol=1e-9, atol=1e-9)


@examples(40)
@given(st.lists(st.sampled_from([-0.5, -0.1, 0, 0.1, 0.3, 0.9]), min_size=4, max_size=4))
def test_a_linear_rules_rate_is_its_matrixs(numbers):
    a, b, c, d = numbers
    assume(d != 0 or a != 0)
    rule = typed_rule("mine", f"old = p; p = {a} p + {b} g; w = w - ({c}) g - ({d}) old")
    matrix = [[1 - 2 * c, -d], [2 * b, a]] if d else [[1 - 2 * c]]
    if rule.characteristic:
        found = rate(rule, {}, np.array([2.0]))
        np.testing.assert_allclose(found, abs(np.linalg.eigvals(matrix)).max(), atol=1e-7)
    else:  # only where the minimum is not its one point of rest
        assert abs(np.linalg.det(np.eye(len(matrix)) - matrix)) < 1e-12


PIECES = [*"wgkpβγε=←+-*/^()[]{},;|_.#\n 012", "-=", "start ", "grad(", "loss(", "hvp(", "norm("]
PIECES += ["dot(", "sum(", "clip(", " if ", " else ", "<", "√", "²", "∑", "\\frac", "None", "1e999"]
PIECES += ["min=", "lambda", "∇", "\\\\", "&", "%", "`", "😀", "م", "e", "π", "max([", "not "]


@st.composite
def damaged(draw):
    text = draw(st.sampled_from([r.definition.text for r in RULES.values() if not r.on_host]))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = (
            text[:at] + draw(st.sampled_from(["", *PIECES])) + text[at + draw(st.integers(0, 3)) :]
        )
    return text


@examples(300)
@given(st.one_of(damaged(), st.lists(st.sampled_from(PIECES)).map(lambda p: "w = " + "".join(p))))
def test_any_text_is_refused_at_a_position_or_runs_and_gets_a_card(text):
    try:
        typed_rule("mine", text)
    except UserError as error:
        assert 0 <= error.position <= len(text)
        return
    assume("x" not in text and "y" not in text)
    scene = scene_of("x^2 + 3y^2", (1, 1), "mine", 12, rules={"mine": text})
    ((case, advice),) = advice_on(scene, "numpy")
    assert str(advice).endswith(".")
    assert case.path.weights[0].tolist() == [1, 1]
