"""Translation, and numbers as the window shows them."""

import math

from PySide6.QtCore import QCoreApplication

from core.errors import FormulaError, UserError

CONTEXT = "DescentLab"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def tr(text: str, /, **fields: object) -> str:
    translated = QCoreApplication.translate(CONTEXT, text)
    return translated.format(**fields) if fields else translated


def explain(error: Exception) -> str:
    if not isinstance(error, UserError):
        return str(error)
    fields = {k: explain(v) if isinstance(v, Exception) else v for k, v in error.fields.items()}
    message = tr(error.template, **fields)
    if isinstance(error, FormulaError):
        return tr("Position {position}: {message}", position=error.position + 1, message=message)
    return message[:1].upper() + message[1:]


def number(value: float, digits: int = 4) -> str:
    if not math.isfinite(value):
        return tr("undefined") if math.isnan(value) else "∞" if value > 0 else "−∞"
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 6:
        mantissa, exponent = f"{float(f'{mantissa}e{exponent}'):.0f}", ""
    if exponent:
        factor = mantissa[:-1] if mantissa in ("1", "-1") else f"{mantissa}×"
        mantissa = f"{factor}10{str(int(exponent)).translate(_RAISED)}"
    return mantissa.replace("-", "−")


def power_of_ten(value: float) -> str:
    exponent = round(math.log10(abs(value))) if value else 0
    if -1 <= exponent <= 2:
        return number(value)
    return f"{'−' if value < 0 else ''}10{str(exponent).translate(_RAISED)}"


def tick_label(value: float, spacing: float) -> str:
    """With as many digits as tell it from its neighbours."""
    if abs(value) < spacing * 1e-3:
        return "0"
    return number(value, min(16, max(1, math.ceil(math.log10(abs(value) / spacing)) + 2)))
