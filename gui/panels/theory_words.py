"""What is happening to a run, and what would help, in plain words."""

import numpy as np

from core.errors import translatable
from core.experiments.paths import Path
from core.scene.model import Run
from core.theory.diagnosis import Diagnosis, Theory, Well
from core.theory.roots import regime_of
from core.verdict import Verdict
from gui.text import number, tr

QUICK, VISIBLE = 0.7, 0.5  # rates
BARELY_FADED = 0.5  # of the error, left after a quarter of the steps
STEEP_BATCHES = translatable("Some minibatches are too steep for this γ. Lower it, or raise B.")


@np.errstate(all="ignore")
def advice_for(run: Run, path: Path, diagnosis: Diagnosis) -> str:
    well, theory, _ = diagnosis
    unsettled = path.is_lost or path.verdict == Verdict.CYCLING or path.is_wandering
    if theory is None:
        return _by_verdict(run, path, diagnosis, unsettled)
    # A run that theory expects to ring this long needs its advice, and not a shorter step.
    rings_on = min(theory.rate, 1) ** (path.last / 4) > BARELY_FADED
    astray = path.is_lost or (unsettled and not rings_on)
    if theory.regime != "divergent" and (astray or run.is_noisy):
        return _by_verdict(run, path, diagnosis, unsettled)
    if theory.regime == "divergent" and not (unsettled or (well and well.exact)):
        return f"{tr('It would be unstable at the minimum.')} {_remedy(run, theory)}"
    return f"{_happening(theory)} {_remedy(run, theory)}"


def _happening(theory: Theory) -> str:
    lasting = {regime_of(pair) for pair in theory.roots if abs(pair[0]) > VISIBLE}
    # The other direction may be the one that catches the eye.
    if theory.regime in ("overdamped", "critical") and theory.rate > QUICK:
        if "sign-flipping" in lasting:
            return tr("It zigzags across the valley, and creeps along it.")
        if "ripples" in lasting:
            return tr("It rings across the valley, and creeps along it.")
    return {
        "overdamped": tr("Overdamped: it creeps in.")
        if theory.rate > QUICK
        else tr("Overdamped, but quick."),
        "critical": tr("Critically damped: it just avoids ringing."),
        "ripples": tr("Underdamped: it overshoots and rings."),
        "sign-flipping": tr("It overshoots at every step, and zigzags."),
        "divergent": tr("Unstable: each overshoot is larger.")
        if theory.rate > 1
        else tr("Undamped: it never settles."),
    }[theory.regime]


def _remedy(run: Run, theory: Theory) -> str:
    key, value = theory.advice or ("lr" if theory.landmarks["lr"].stable else "beta", None)
    stable = theory.landmarks[key].stable if key in theory.landmarks else None
    if theory.regime == "divergent" and stable and run.settings[key] >= stable[1]:
        fields = {"symbol": run.rule.accepted[key].symbol, "limit": number(stable[1], 3)}
        if value is None or number(value) == fields["limit"]:
            return tr("Keep {symbol} below {limit}.", **fields)
        return tr(
            "Keep {symbol} below {limit}; {value} settles fastest.", value=number(value), **fields
        )
    if value is None:
        if theory.regime == "divergent":
            return tr("Lower both γ and β.")
        if theory.refuted:
            return tr("The wand looks for better settings.")
        return tr("No single slider makes it much faster.")
    fields = {"symbol": run.rule.accepted[key].symbol, "value": number(value)}
    if "beta" not in run.settings:
        return tr("{symbol} = {value} settles fastest.", **fields)
    return tr(
        "At this {other}, {symbol} = {value} settles fastest.",
        other="β" if key == "lr" else "γ",
        **fields,
    )


def _by_verdict(run: Run, path: Path, diagnosis: Diagnosis, unsettled: bool) -> str:
    if unsettled:
        return _when_astray(run, path, stable_at_minimum=diagnosis.theory is not None)
    if path.stationary == "minimum":
        return tr("It has come to rest at a minimum.")
    if run.rule.on_host:
        return _when_second_order(run, path)
    if path.verdict == Verdict.CONVERGED:
        return tr("No slope here, but no minimum either. Noise or another start would move it.")
    step_sizes = run.values("lr", path.last) if run.schedule and path.last else np.ones(1)
    if step_sizes[-1] < 0.01 * step_sizes.max():
        return tr("Its γ has decayed to almost nothing, so it has all but stopped where it is.")
    if run.is_noisy:
        return _when_noisy(run, path, diagnosis.well)
    off_origin = abs(path.weights[-1]).sum() > 0.01 * abs(path.weights).sum(-1).max()
    if run.settings.get("weight_decay") and path.is_still and off_origin:
        return tr("It is at rest, held off the minimum by the weight decay.")
    return tr("It has not come to rest. Try more steps, or the wand.")


def _when_astray(run: Run, path: Path, stable_at_minimum: bool) -> str:
    beta = run.settings.get("beta", 0)
    if run.steering:
        return tr("It does not settle as it was steered. The × by the small plot clears that.")
    if path.verdict == Verdict.UNDEFINED:
        return tr("A step took it out of the formula's domain. Try a smaller γ or another start.")
    if beta >= 1:
        return tr("Nothing damps it. Bring β below 1.")
    if not path.is_lost:
        if beta > 0 and beta ** (path.last / 8) > BARELY_FADED:
            return tr("It has too little friction to settle in time. Lower β.")
        if run.rule.step_in_weights:
            return tr("Its steps do not shrink with the slope. A decaying γ would settle it.")
        return tr("Its steps are too long to settle. Try a smaller γ; at a kink, a decaying one.")
    if not stable_at_minimum:
        return tr("It runs away. Try a smaller γ, unless the loss falls for ever.")
    if path.noisy and "batch" in run.settings:
        return tr(STEEP_BATCHES)
    return tr("Stable at the minimum, but not on the way there. Try a smaller γ.")


def _when_second_order(run: Run, path: Path) -> str:
    is_newton = run.optimizer == "newton"
    if path.verdict == Verdict.CONVERGED and is_newton:
        return tr("Newton's method heads for any point without a slope, be it a minimum or not.")
    if path.verdict == Verdict.CONVERGED:
        return tr("No slope here, but no minimum either. Another start would move it.")
    if np.ptp(path.weights[-2:], axis=0).any():
        return tr("It has not come to rest. Try more steps, or another γ.")
    if is_newton:
        return tr("There is no curvature here, so Newton's method has no step to take.")
    return tr("Its line search finds no lower point, as happens at a kink.")


def _when_noisy(run: Run, path: Path, well: Well | None) -> str:
    if "batch" in run.settings and path.is_erratic:
        return tr(STEEP_BATCHES)
    if path.verdict != Verdict.NOISE_FLOOR:
        return tr("It is not yet on a steady noise floor. More steps would show where it settles.")
    late = path.weights[path.last // 2 :]
    if well and abs(late.mean(0) - well.minimum).sum() > np.ptp(late, axis=0).sum():
        return tr("It jitters far from the minimum: the noise hides what progress it makes.")
    if run.average:
        return tr("It jitters. Its mean jitters less, if that begins once it is on the floor.")
    if "batch" in run.settings:
        return tr("It jitters. A smaller γ, a larger batch or averaging lowers the floor.")
    return tr("Noise keeps it jittering. A smaller γ or averaging lowers the floor.")


def theory_scope(run: Run, exact: bool) -> str:
    if "batch" in run.settings:  # a small batch can be unstable well before the edge
        return tr("Full-batch theory")
    return tr("Exact theory") if exact else tr("Local theory")


def rates_of(diagnosis: Diagnosis) -> str:
    well, theory, measured = diagnosis
    if not (well and theory):
        return "" if measured is None else tr("rate: measured {measured}", measured=_rate(measured))
    fields = {
        "predicted": _rate(theory.rate),
        "measured": "–" if measured is None else _rate(measured, like=theory.rate),
    }
    if well.exact:
        return tr("rate: predicted {predicted}, measured {measured}", **fields)
    return tr("rate: predicted {predicted} (local), measured {measured}", **fields)


def _rate(value: float, like: float = 0) -> str:
    """Near 1, where the first three decimals say little, with two more."""
    decimals = 5 if min(abs(value - 1), abs(like - 1)) < 0.002 else 3
    return f"{value:.{decimals}f}" if value < 1000 else number(value, 3)
