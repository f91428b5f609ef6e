"""Rules that scale each weight's step by its own gradients, as torch.optim defines them.

Weight decay is added to the gradient, except in AdamW, which shrinks the weights directly.
Adam corrects its bias by the product of the βs so far: βᵏ, unless β is scheduled.
"""

from dataclasses import replace
from functools import partial

from core.errors import translatable
from core.expr.functions import larger, sqrt
from core.expr.graph import ONE, Node
from core.expr.vector import Vector
from core.optimizers.rule import (
    DECAY_TERM,
    EPSILON,
    NOISE_SOURCES,
    STEP_SIZE,
    WEIGHT_DECAY,
    Hyperparameter,
    Memory,
    Oracle,
    Rule,
    Settings,
    Step,
    Term,
    at_rest,
    decay_rate,
)

_SQUARES = translatable("memory of squared gradients")


def _decayed_gradient(w: Vector, h: Settings, oracle: Oracle) -> Vector:
    g = oracle.gradient(w)
    return g + h["weight_decay"] * w if "weight_decay" in h else g


def _scaled(w: Vector, plain: Vector, move: Vector, memory: Memory) -> Step:
    return Step(w - move, memory, {"gradient": -plain, "scaling": plain - move})


def _adagrad(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g = _decayed_gradient(w, h, oracle)
    v = memory["v"] + g * g
    return _scaled(w, h["lr"] * g, h["lr"] * g / (v.map(sqrt) + h["eps"]), {"v": v})


def _rmsprop(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g = _decayed_gradient(w, h, oracle)
    v = h["alpha"] * memory["v"] + (1 - h["alpha"]) * g * g
    return _scaled(w, h["lr"] * g, h["lr"] * g / (v.map(sqrt) + h["eps"]), {"v": v})


def _adadelta(w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle) -> Step:
    g, rho = _decayed_gradient(w, h, oracle), h["rho"]
    v = rho * memory["v"] + (1 - rho) * g * g
    delta = (memory["u"] + h["eps"]).map(sqrt) / (v + h["eps"]).map(sqrt) * g
    u = rho * memory["u"] + (1 - rho) * delta * delta
    return _scaled(w, h["lr"] * g, h["lr"] * delta, {"v": v, "u": u})


def _adam(
    w: Vector, memory: Memory, h: Settings, k: Node, oracle: Oracle, decoupled: bool = False
) -> Step:
    g = oracle.gradient(w) if decoupled else _decayed_gradient(w, h, oracle)
    bias = memory["bias"] * Vector([h["beta1"], h["beta2"]])
    carried, fresh = h["beta1"] * memory["m"], (1 - h["beta1"]) * g
    m = carried + fresh
    v = h["beta2"] * memory["v"] + (1 - h["beta2"]) * g * g
    kept = {"m": m, "v": v, "bias": bias}
    if "peak" in memory:
        v = kept["peak"] = memory["peak"].map(larger, v)
    rate, correction = h["lr"] / (1 - bias.parts[0]), 1 / (1 - bias.parts[1])
    # One division for each weight: they and the roots are nearly all that a step costs.
    move = h["lr"] * m / ((1 - bias.parts[0]) * ((correction * v).map(sqrt) + h["eps"]))
    terms = {"gradient": -rate * fresh, "carried": -rate * carried, "scaling": rate * m - move}
    if decoupled:
        terms["decay"] = -h["lr"] * h["weight_decay"] * w
        w += terms["decay"]
    return Step(w - move, kept, terms)


def _adam_memory(start: Vector, *names: str) -> Memory:
    return {**at_rest("m", "v", *names)(start), "bias": Vector([ONE, ONE])}


def _step_size(default: float) -> Hyperparameter:
    return replace(STEP_SIZE, default=default)


_OPTIONAL = (*NOISE_SOURCES, WEIGHT_DECAY)

ADAGRAD = Rule(
    name="adagrad",
    title=translatable("AdaGrad"),
    latex=r"v \leftarrow v + g^2, \quad w \leftarrow w - γ\,g / (\sqrt{v} + ε)",
    step=_adagrad,
    step_in_weights=0.1,
    hyperparameters=(_step_size(0.01), replace(EPSILON, default=1e-10)),
    optional=_OPTIONAL,
    memory=at_rest("v"),
)
RMSPROP = Rule(
    name="rmsprop",
    title=translatable("RMSprop"),
    latex=r"v \leftarrow α\,v + (1 - α)\,g^2, \quad w \leftarrow w - γ\,g / (\sqrt{v} + ε)",
    step=_rmsprop,
    step_in_weights=0.005,
    hyperparameters=(_step_size(0.01), decay_rate("alpha", "α", _SQUARES, 0.99), EPSILON),
    optional=_OPTIONAL,
    memory=at_rest("v"),
)
ADADELTA = Rule(
    name="adadelta",
    title=translatable("Adadelta"),
    latex=r"Δ = g\,\sqrt{u + ε} / \sqrt{v + ε}, \quad w \leftarrow w - γ\,Δ",
    step=_adadelta,
    hyperparameters=(
        _step_size(1.0),
        decay_rate("rho", "ρ", _SQUARES, 0.9),
        replace(EPSILON, default=1e-6),
    ),
    optional=_OPTIONAL,
    memory=at_rest("v", "u"),
)
ADAM = Rule(
    name="adam",
    title=translatable("Adam"),
    latex=r"w \leftarrow w - γ\,\hat{m} / (\sqrt{\hat{v}} + ε)",
    step=_adam,
    step_in_weights=0.02,
    hyperparameters=(
        _step_size(0.001),
        decay_rate("beta1", "β₁", translatable("momentum"), 0.9),
        decay_rate("beta2", "β₂", _SQUARES, 0.999),
        EPSILON,
    ),
    optional=_OPTIONAL,
    memory=_adam_memory,
    terms=DECAY_TERM
    | {"gradient": Term(-1, ("lr",), r"\hat{g}"), "carried": Term(-1, ("lr", "beta1"), r"\hat{m}")},
)
ADAMW = replace(
    ADAM,
    name="adamw",
    title=translatable("AdamW"),
    latex=r"w \leftarrow (1 - γλ)\,w - γ\,\hat{m} / (\sqrt{\hat{v}} + ε)",
    step=partial(_adam, decoupled=True),
    hyperparameters=(*ADAM.hyperparameters, WEIGHT_DECAY),
    optional=NOISE_SOURCES,
)
AMSGRAD = replace(
    ADAM,
    name="amsgrad",
    title=translatable("AMSGrad"),
    latex=r"w \leftarrow w - γ\,\hat{m} / (\sqrt{\hat{v}_{\mathrm{max}}} + ε)",
    memory=lambda start: _adam_memory(start, "peak"),
)
