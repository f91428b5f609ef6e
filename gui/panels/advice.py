"""What is happening to a run, and what would help, in plain words."""

from core.experiments.paths import Path
from core.scene.model import Run
from core.theory.diagnosis import Diagnosis, Theory
from core.verdict import Verdict
from gui.text import number, tr

QUICK = 0.7  # a rate
BARELY_FADED = 0.5  # of the error, left after a quarter of the steps


def setting_text(key: str, value: float) -> str:
    return number(value, 3 if key == "lr" or value > 0.97 else 2)


def advice_for(run: Run, path: Path, diagnosis: Diagnosis) -> str:
    theory = diagnosis.theory
    if theory is None:
        return _by_verdict(run, path, stable_at_minimum=False)
    lost = path.verdict in (Verdict.DIVERGED, Verdict.UNDEFINED, Verdict.CYCLING)
    # A run that theory expects to ring this long needs its advice, and not a shorter step.
    rings_on = min(theory.rate, 1) ** (path.last / 4) > BARELY_FADED
    astray = path.is_lost or (not rings_on and (lost or path.is_wandering))
    if theory.regime != "divergent" and (astray or run.is_noisy):
        return _by_verdict(run, path, stable_at_minimum=True)
    if theory.regime == "divergent" and not (
        lost or path.is_wandering or (diagnosis.well and diagnosis.well.exact)
    ):
        return f"{tr('It would be unstable at the minimum.')} {_remedy(run, theory)}"
    happening = {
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
    return f"{happening} {_remedy(run, theory)}"


def _remedy(run: Run, theory: Theory) -> str:
    if theory.advice is None:
        if theory.regime == "divergent":
            return tr("Lower both γ and β.")
        return tr("No single slider makes it much faster.")
    key, value = theory.advice
    fields = {"symbol": run.rule.accepted[key].symbol, "value": setting_text(key, value)}
    stable = theory.landmarks[key].stable
    if theory.regime == "divergent" and stable and run.settings[key] >= stable[1]:
        if number(stable[1], 3) == fields["value"]:
            return tr("Keep {symbol} just below {value}.", **fields)
        return tr(
            "Keep {symbol} below {limit}; {value} settles fastest.",
            limit=number(stable[1], 3),
            **fields,
        )
    if "beta" not in run.settings:
        return tr("{symbol} = {value} settles fastest.", **fields)
    return tr(
        "At this {other}, {symbol} = {value} settles fastest.",
        other="β" if key == "lr" else "γ",
        **fields,
    )


def _by_verdict(run: Run, path: Path, stable_at_minimum: bool) -> str:
    unsettled = path.verdict == Verdict.CYCLING or path.is_wandering
    if run.settings.get("beta", 0) >= 1 and (unsettled or path.verdict == Verdict.DIVERGED):
        return tr("Nothing damps it. Bring β below 1.")
    match path.verdict:
        case Verdict.CONVERGED if path.stationary == "minimum":
            return tr("It has come to rest at a minimum.")
        case Verdict.CONVERGED:
            return tr("No slope here, but no minimum either. Noise or another start would move it.")
        case Verdict.NOISE_FLOOR if "batch" in run.settings:
            return tr("It jitters. A smaller γ, a larger batch or averaging lowers the floor.")
        case Verdict.NOISE_FLOOR:
            return tr("Noise keeps it jittering. A smaller γ or averaging lowers the floor.")
        case Verdict.DIVERGED if stable_at_minimum:
            return tr("Stable at the minimum, but not on the way there. Try a smaller γ.")
        case Verdict.DIVERGED:
            return tr("It runs away. Try a smaller γ, unless the loss falls for ever.")
        case Verdict.UNDEFINED:
            return tr(
                "A step took it out of the formula's domain. Try a smaller γ or another start."
            )
    if unsettled and run.settings.get("beta", 0) ** (path.last / 8) > BARELY_FADED:
        return tr("It has too little friction to settle in time. Lower β.")
    if unsettled:
        return tr("Its steps are too long to settle. A smaller or a decaying γ would let it.")
    if run.settings.get("weight_decay") and not run.is_noisy and path.is_still:
        return tr("It is at rest, held off the minimum by the weight decay.")
    if run.is_noisy:
        return tr("It is not yet on a steady noise floor. More steps would show where it settles.")
    return tr("It has not come to rest. Try more steps, or another γ.")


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
