"""Translation, and numbers as the window shows them."""

import html
import math
import string
from collections.abc import Iterable

from core.errors import FormulaError, UserError
from core.messages import Message, capitalised

# By their English text. A QTranslator written in Python would be called from Qt's own threads,
# which deadlocks when the interface thread waits for one of them and holds the interpreter.
translations: dict[str, str] = {}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Isolating(string.Formatter):
    """Keeps each field's own direction, or −0.5 would read 0.5− inside Arabic."""

    def format_field(self, value: object, format_spec: str) -> str:
        return f"\u2068{format(value, format_spec)}\u2069"


def tr(text: str, /, **fields: object) -> str:
    translated = translations.get(text, text)
    if translated == text:
        return text.format(**fields) if fields else text
    return _Isolating().format(translated, **fields) if fields else translated


def one_line(text: str) -> str:
    return " ".join(text.split())[:120]


def tooltip(*paragraphs: str) -> str:
    """Qt reads tooltips as HTML if they look like it, and wraps their lines only then."""
    return "".join(f"<p style='margin:2px'>{html.escape(text)}</p>" for text in paragraphs if text)


def explain(error: Exception) -> str:
    message = str(_message(error))
    names_a_file = isinstance(error, UserError) and error.template.startswith(("{table}", "{path}"))
    return message if names_a_file else capitalised(message)


def in_sentences(messages: Iterable[Message]) -> str:
    text = " ".join(capitalised(str(_message(message))) for message in messages)
    return text.replace(" = ", "\xa0=\xa0")  # so that no line ends between a symbol and its value


def _message(error: object) -> object:
    if not isinstance(error, UserError | Message):
        return error
    message = tr(error.template, **{name: _message(value) for name, value in error.fields.items()})
    if isinstance(error, FormulaError):
        return tr("position {position}: {message}", position=error.position + 1, message=message)
    return message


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
