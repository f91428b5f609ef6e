"""A PyTorch script that repeats a noiseless run.

The code is written from the expression graph. Typed text appears only inside Python literals.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from core.errors import UserError
from core.expr.formula import column_value, constant_variable, weight_variable
from core.expr.graph import ZERO, Node, ordered, variable
from core.expr.vector import Vector
from core.scene.model import Run, Scene

# The class in torch.optim, and what it is told besides our settings.
_OPTIMIZERS = {
    "gd": ("SGD", ""),
    "sgd": ("SGD", ""),
    "momentum": ("SGD", ""),
    "nesterov": ("SGD", ", nesterov=True"),
    "adagrad": ("Adagrad", ""),
    "rmsprop": ("RMSprop", ""),
    "adadelta": ("Adadelta", ""),
    "adam": ("Adam", ""),
    "adamw": ("AdamW", ""),
    "amsgrad": ("Adam", ", amsgrad=True"),
}
_SYNTAX = {
    **{
        op: f"({{}} {sign} {{}})"
        for op, sign in zip(
            ("add", "sub", "mul", "div", "lt", "le", "eq", "and", "or", "pow", "raise"),
            ("+", "-", "*", "/", "<", "<=", "==", "&", "|", "**", "**"),
            strict=True,
        )
    },
    "neg": "(-{})",
    "not": "(~{})",
    "cbrt": "(lambda u: u.sign() * u.abs() ** (1 / 3))({})",
    "softplus": "torch.logaddexp({}, torch.zeros(()))",
    "max": "torch.maximum(torch.as_tensor({}), torch.as_tensor({}))",
    "atan2": "torch.atan2(torch.as_tensor({}), torch.as_tensor({}))",
    "select": "torch.where({}, {}, {})",
}
LONGEST_EXPRESSION = 70


def _code(roots: Sequence[Node], names: Mapping[Node, str]) -> tuple[list[str], list[str]]:
    """Statements for what is shared or long, and an expression for each root."""
    nodes = ordered(roots, names.__contains__)
    uses = Counter(arg for node in nodes for arg in node.args)
    texts = dict(names)
    lines: list[str] = []
    for node in nodes:
        args = [texts[arg] for arg in node.args]
        if node.is_constant:
            finite = f"({node.value!r})" if node.value < 0 else repr(node.value)
            texts[node] = finite if math.isfinite(node.value) else f"float('{node.value}')"
            continue
        text = (
            _SYNTAX[node.op].format(*args) if node.op in _SYNTAX else f"torch.{node.op}({args[0]})"
        )
        if uses[node] > 1 or len(text) > LONGEST_EXPRESSION:
            lines.append(f"t{len(lines)} = {text}")
            text = f"t{len(lines) - 1}"
        texts[node] = text
    return lines, [texts[root] for root in roots]


def pytorch_script(scene: Scene, run: Run) -> str:
    if run.is_noisy:
        raise UserError("PyTorch draws other noise, so only a noiseless run can be copied")
    if run.rule.on_host:
        raise UserError("{name} has no exact twin in PyTorch", name=run.optimizer)
    landscape = scene.landscape
    names = {weight_variable(i): f"w[{i}]" for i in range(len(scene.start))}
    lines = [
        "import torch",
        "",
        "torch.set_default_dtype(torch.float64)",
        "",
        f"FORMULA = {scene.loss!r}",
    ]
    for index, (name, value) in enumerate(
        zip(landscape.loss.formula.constants, landscape.constants, strict=True)
    ):
        names[constant_variable(index)] = f"c{index}"
        lines.append(f"c{index} = torch.tensor({float(value)!r})  # {name!r}")
    for index, (name, values) in enumerate(
        zip(landscape.loss.formula.columns, landscape.columns, strict=True)
    ):
        names[column_value(index)] = f"column{index}"
        lines.append(f"column{index} = torch.tensor({values.tolist()})  # {name!r}")
    body, (result,) = _code([landscape.loss.formula.graph], names)
    lines += [
        "",
        "",
        "def loss(w):",
        *(f"    {line}" for line in body),
        f"    return {result}{'.mean()' * bool(scene.data)}",
        "",
        "",
    ]

    settings = {key: repr(float(value)) for key, value in run.settings.items() if key != "noise"}
    for key in sorted(run.changing):
        lines.append(f"{key}_at = {run.values(key, scene.steps).tolist()}")
        settings[key] = f"{key}_at[step]"
    lines.append(f"w = torch.tensor({list(map(float, scene.start))}, requires_grad=True)")
    # torch.optim drops its momentum at β = 0, refuses β < 0, and has one β for Adam's bias.
    usual = (
        run.optimizer in _OPTIMIZERS and run.changing <= {"lr"} and run.settings.get("beta", 1) > 0
    )
    setup, step = _with_optim(run, settings) if usual else _written_out(scene, run, settings)
    lines += [*setup, f"for step in range({scene.steps}):", *(f"    {line}" for line in step)]
    return "\n".join([*lines, "print(w.tolist(), loss(w).item())", ""])


def _with_optim(run: Run, settings: dict[str, str]) -> tuple[list[str], list[str]]:
    name, extra = _OPTIMIZERS[run.optimizer]
    arguments = {"momentum" if key == "beta" else key: value for key, value in settings.items()}
    if "beta1" in arguments:
        arguments["betas"] = f"({arguments.pop('beta1')}, {arguments.pop('beta2')})"
    step = ["optimizer.zero_grad()", "loss(w).backward()", "optimizer.step()"]
    if run.changing:
        step.insert(0, f'optimizer.param_groups[0]["lr"] = {arguments.pop("lr")}')
    listed = "".join(f", {key}={value}" for key, value in arguments.items())
    return [f"optimizer = torch.optim.{name}([w]{listed}{extra})"], step


class _Autograd:
    def __init__(self, answer: Vector) -> None:
        self.point = self.answer = answer

    def gradient(self, point: Vector) -> Vector:
        self.point = point
        return self.answer


def _written_out(scene: Scene, run: Run, settings: dict[str, str]) -> tuple[list[str], list[str]]:
    """The rule's own arithmetic, with PyTorch supplying the gradient."""

    def symbols(text: str, count: int) -> Vector:
        return Vector(variable(f"{text}[{index}]") for index in range(count))

    def stacked(expressions: list[str]) -> str:
        return f"torch.stack([torch.as_tensor(v) for v in ({', '.join(expressions)},)]).detach()"

    w, oracle = symbols("w", len(scene.start)), _Autograd(symbols("g", len(scene.start)))
    initial = run.rule.memory(w)
    memory = {name: symbols(name, len(vector)) for name, vector in initial.items()}
    taken = run.rule.step(w, memory, {key: variable(key) for key in settings}, ZERO, oracle)
    vectors = {"w": taken.iterate, **taken.memory}
    roots = [*oracle.point, *(part for vector in vectors.values() for part in vector)]
    names = {node: node.name for node in ordered(roots) if node.op == "var"}

    setup = [
        f"{name} = {stacked(_code(vector.parts, names)[1])}" for name, vector in initial.items()
    ]
    probing, point = _code(oracle.point.parts, names)
    updating, results = _code(roots[len(w) :], names)
    remaining = iter(results)
    updated = ", ".join(stacked([next(remaining) for _ in vector]) for vector in vectors.values())
    step = [f"{key} = torch.tensor({value})" for key, value in settings.items()]
    step += [
        *probing,
        f"point = {stacked(point)}.requires_grad_()",
        "(g,) = torch.autograd.grad(loss(point), point)",
    ]
    return setup, [*step, *updating, f"{', '.join(vectors)} = {updated}"]
