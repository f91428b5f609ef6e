"""The other inverse functions on whole vectors, from `atan`, `log` and `exp`.

Each is written in a form in which nothing cancels, and is within 4 units in the last place.
"""

import math
from collections.abc import Callable

from core.engines.native.assembly import Assembly, Value
from core.engines.native.vector_math import atan, exp, log, log1p, mend

_HUGE = 1e100  # beyond it, √(x² ± 1) is x, and x² may overflow


def asin(code: Assembly, x: Value) -> Value:
    cosine_squared = code.binary("fmul", code.binary("fsub", 1, x), code.binary("fadd", 1, x))
    return atan(code, code.binary("fdiv", x, code.intrinsic("sqrt", cosine_squared)))


def acos(code: Assembly, x: Value) -> Value:
    ratio = code.binary("fdiv", code.binary("fsub", 1, x), code.binary("fadd", 1, x))
    return code.binary("fmul", atan(code, code.intrinsic("sqrt", ratio)), 2)


def atan2(code: Assembly, y: Value, x: Value) -> Value:
    y, x = code.alike(y, x)
    ratio = code.intrinsic("fabs", code.binary("fdiv", y, x))
    acute = atan(code, ratio)
    angle = code.select(code.compare("fcmp olt", x, 0), code.binary("fsub", math.pi, acute), acute)
    # Only 0/0 and ∞/∞ have an angle and no ratio. A diverged run's NaN is not worth a call.
    has_no_ratio = code.binary(
        "and", code.compare("fcmp uno", ratio, 0), code.compare("fcmp ord", x, y)
    )
    return mend(code, has_no_ratio, code.intrinsic("copysign", angle, y), "atan2", y, x)


def _log1p_or_log_of_double(code: Assembly, usual: Value, x: Value) -> Value:
    """log(1 + usual); or log(2x), where x is huge."""
    huge = code.compare("fcmp ogt", x, _HUGE)
    logarithm = log1p(code, code.select(huge, x, usual))
    return code.binary("fadd", logarithm, code.select(huge, math.log(2), 0))


def asinh(code: Assembly, x: Value) -> Value:
    size, square = code.intrinsic("fabs", x), code.binary("fmul", x, x)
    root = code.intrinsic("sqrt", code.binary("fadd", square, 1))
    usual = code.binary("fadd", size, code.binary("fdiv", square, code.binary("fadd", root, 1)))
    return code.intrinsic("copysign", _log1p_or_log_of_double(code, usual, size), x)


def acosh(code: Assembly, x: Value) -> Value:
    excess = code.select(code.compare("fcmp olt", x, 1), math.nan, code.binary("fsub", x, 1))
    root = code.intrinsic("sqrt", code.binary("fmul", excess, code.binary("fadd", x, 1)))
    return _log1p_or_log_of_double(code, code.binary("fadd", excess, root), x)


def atanh(code: Assembly, x: Value) -> Value:
    size = code.intrinsic("fabs", x)
    ratio = code.binary("fdiv", code.binary("fadd", size, size), code.binary("fsub", 1, size))
    return code.intrinsic("copysign", code.binary("fmul", log1p(code, ratio), 0.5), x)


def cbrt(code: Assembly, x: Value) -> Value:
    """A step of Newton's method wins back the digits that the logarithm lost."""
    size = code.intrinsic("fabs", x)
    rough = exp(code, code.binary("fmul", log(code, size), 1 / 3))
    other = code.binary("fdiv", size, code.binary("fmul", rough, rough))
    root = code.intrinsic("fma", code.binary("fsub", other, rough), 1 / 3, rough)
    is_own_root = code.compare("fcmp uno", root, 0)  # 0, ∞ and NaN
    return code.select(is_own_root, x, code.intrinsic("copysign", root, x))


INVERSES: dict[str, Callable[..., Value]] = {
    function.__name__: function for function in (asin, acos, atan2, asinh, acosh, atanh, cbrt)
}
