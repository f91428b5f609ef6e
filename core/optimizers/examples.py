"""Short rules to start editing from. Each shows one idea, and none divides by a gradient of 0."""

from core.errors import translatable
from core.optimizers.notation.definition import written
from core.optimizers.rule import STEP_SIZE, Hyperparameter, Rule

_RADIUS = Hyperparameter("r", "r", translatable("radius"), 1.0)

EXAMPLES = (
    Rule(
        "clipped",
        translatable("Gradient clipping"),
        written("w = w − γ g min(1, c/norm(g))"),
        (STEP_SIZE, Hyperparameter("c", "c", translatable("longest gradient"), 1.0, lowest=1e-300)),
    ),
    Rule(
        "sign",
        translatable("Sign descent"),
        written("w = w − γ sign(g)"),
        (STEP_SIZE,),
        step_in_weights=0.01,
    ),
    # Sharpness-aware minimization, from Foret et al. (2021).
    Rule(
        "sam",
        translatable("SAM"),
        written("u = g/norm(g) if norm(g) > 0 else 0", "w = w − γ ∇f(w + ρ u)"),
        (STEP_SIZE, Hyperparameter("rho", "ρ", translatable("radius"), 0.05)),
    ),
    Rule(
        "polyak",
        translatable("Polyak's step"),
        written("t = (f(w) − low)/dot(g, g) if dot(g, g) > 0 else 0", "w = w − t g"),
        (Hyperparameter("low", "low", translatable("lowest loss"), 0.0, "signed", -1e300),),
    ),
    Rule(
        "accelerated",
        translatable("Nesterov's k/(k + 3)"),
        written("start z = w", "u = z − γ ∇f(z)", "z = u + k/(k + 3) (u − w)", "w = u"),
        (STEP_SIZE,),
    ),
    Rule(
        "box",
        translatable("Projection onto a box"),
        written("w = clip(w − γ g, −r, r)"),
        (STEP_SIZE, _RADIUS),
    ),
    Rule(
        "ball",
        translatable("Projection onto a ball"),
        written("u = w − γ g", "w = u r/norm(u) if norm(u) > r else u"),
        (STEP_SIZE, _RADIUS),
    ),
    Rule(
        "soft-threshold",
        translatable("Soft thresholding"),
        written("u = w − γ g", "w = sign(u) max(|u| − γ λ, 0)"),
        (STEP_SIZE, Hyperparameter("lambda", "λ", translatable("penalty on |w|"), 0.5)),
    ),
)
