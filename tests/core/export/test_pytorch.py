import ast

import numpy as np
import pytest

from core.data.reader import read_table
from core.engines.choice import Engines
from core.errors import UserError
from core.experiments.paths import trace_path
from core.export.pytorch import pytorch_script
from core.optimizers import RULES
from tests.support import scene_of

LOSS = "(1 - x)^2 + a(y - x^2)^2 + sin(x) max(y, 0) + if(x < 0, |y|^1.5, softplus(y)) + 2^-x"
SPECS = [
    f"{name}:lr=0.01" for name, rule in RULES.items() if not rule.on_host and not rule.stochastic
]
SPECS += [
    "momentum:lr=0.01,schedule=cosine",
    "nesterov:lr=0.01,beta=0",
    "adam:lr=0.01,beta_schedule=linear",
    "rmsprop:weight_decay=0.1",
]
SCENES = [scene_of(LOSS, (-1.2, 1), spec, 40, constants={"a": 3.0}) for spec in SPECS]
SCENES += [
    scene_of(
        "(w `it's\\n` - y)^2", 0, "gd:lr=0.01", 40, data=read_table("it's\\n,y\n1,2\n3,5", "t").data
    )
]


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.runs[0].spec)
def test_the_script_repeats_the_run(scene, capsys):
    pytest.importorskip("torch")
    names = {}
    exec(pytorch_script(scene, scene.runs[0]), names)
    np.testing.assert_allclose(
        names["w"].tolist(),
        trace_path(scene, scene.runs[0], Engines()).weights[-1],
        rtol=0,
        atol=1e-10,
    )


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.runs[0].spec)
def test_typed_text_is_only_a_literal(scene):
    tree = ast.parse(pytorch_script(scene, scene.runs[0]))
    assert scene.loss in [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]


@pytest.mark.parametrize("spec", ["sgd", "lbfgs"])
def test_what_pytorch_cannot_repeat_is_refused(spec):
    scene = scene_of("x^2", 1, spec)
    with pytest.raises(UserError, match="PyTorch"):
        pytorch_script(scene, scene.runs[0])
