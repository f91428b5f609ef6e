"""What a hyperparameter does, for its slider's tooltip."""

from core.errors import translatable
from core.optimizers.examples import EXAMPLES
from core.scene.model import Run
from gui.i18n.text import tr

_MOMENTUM = translatable(
    "How much of the past gradients is kept: about 1/(1−β) steps' worth. "
    "More glides through a narrow valley; too much rings."
)
_MEMORY = translatable(
    "How slowly this running average forgets: 0.9 spans about 10 steps, and 0.999 about 1,000."
)
_TIPS = {
    "lr": translatable(
        "How far each step goes. Too small crawls; too large zigzags, then diverges."
    ),
    "beta": _MOMENTUM,
    "beta1": _MOMENTUM,
    "beta2": _MEMORY,
    "alpha": _MEMORY,
    "rho": _MEMORY,
    "nu": translatable("At 0 the step is plain GD's, and at 1 it is all momentum."),
    "eps": translatable("Added to the divisor, so that a tiny gradient does not make a huge step."),
    "noise": translatable(
        "The size of the random error in each gradient. It sets the noise floor."
    ),
    "batch": translatable(
        "Rows that each gradient is averaged over. More is steadier, and dearer."
    ),
    "dampening": translatable("The share of each new gradient that is kept out of the momentum."),
    "centered": translatable(
        "At 1 the rule divides by the gradients' spread, and at 0 by their size."
    ),
    "momentum": _MOMENTUM,
    "weight_decay": translatable("Pulls the weights towards 0, and so off the loss's own minimum."),
}
_ANYWHERE = "lr", "noise", "batch"
_OF_THE_TEXT = translatable("A number in this rule. Choose “Edit this rule” to see what it does.")


def tip_for(key: str, run: Run | None = None) -> str:
    """In an example or a typed rule, ρ or α need not mean what it does in ours."""
    is_ours = not (run and (run.text or run.rule in EXAMPLES))
    return tr(_TIPS[key] if key in _TIPS and (is_ours or key in _ANYWHERE) else _OF_THE_TEXT)
