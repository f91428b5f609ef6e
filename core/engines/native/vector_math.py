"""exp, log and the trigonometric functions on whole vectors, within 4 units in the last place.

No vector library ships for all three platforms, and scalar calls would take most of a sweep's
time. Each function reduces its argument exactly and sums a Taylor series on what is left.
"""

import math
from collections.abc import Callable, Sequence

from core.engines.native.assembly import Assembly, Value

# Adding this rounds to a whole number, which can then be read from the low bits.
_ROUNDER = 1.5 * 2.0**52
_LN2 = (0.6931471805599453, 2.3190468138462996e-17)
_HALF_PI = (1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33)
_LARGEST_ANGLE = 2.0**40  # beyond it, three parts of π/2 are too few
_SMALLEST_NORMAL = 2.0**-1022
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


def _polynomial(code: Assembly, x: Value, coefficients: Sequence[float]) -> Value:
    total = code.intrinsic("fma", x, coefficients[-1], coefficients[-2])
    for coefficient in reversed(coefficients[:-2]):
        total = code.intrinsic("fma", x, total, coefficient)
    return total


def _reduce(code: Assembly, x: Value, period: Sequence[float]) -> tuple[Value, Value]:
    """x = n * period + rest. Returns rest, and an integer whose low bits are n."""
    rounded = code.intrinsic("fma", x, 1 / period[0], _ROUNDER)
    n = code.binary("fsub", rounded, _ROUNDER)
    for part in period:
        x = code.intrinsic("fma", n, -part, x)
    return x, code.convert("bitcast", rounded, "i64")


def _clamp(code: Assembly, x: Value, limit: float) -> Value:
    x = code.select(code.compare("fcmp olt", limit, x), limit, x)
    return code.select(code.compare("fcmp ogt", -limit, x), -limit, x)


def _power_of_two(code: Assembly, n: Value) -> Value:
    return code.convert("bitcast", code.binary("shl", code.binary("add", n, 1023), 52), "double")


def _small_expm1(code: Assembly, x: Value) -> Value:
    series = _polynomial(code, x, [1 / math.factorial(n) for n in range(2, 14)])
    return code.intrinsic("fma", code.binary("fmul", x, x), series, x)


def exp(code: Assembly, x: Value) -> Value:
    rest, n = _reduce(code, _clamp(code, x, 750), _LN2)
    # 2^n in two halves, so that results overflow and underflow gradually, as they should.
    half = code.binary("lshr", n, 1)
    first, second = _power_of_two(code, half), _power_of_two(code, code.binary("sub", n, half))
    return code.binary(
        "fmul", code.intrinsic("fma", _small_expm1(code, rest), first, first), second
    )


def tanh(code: Assembly, x: Value) -> Value:
    doubled = code.binary("fmul", _clamp(code, code.intrinsic("fabs", x), 20), -2)
    rest, n = _reduce(code, doubled, _LN2)
    scale = _power_of_two(code, n)
    expm1 = code.intrinsic("fma", _small_expm1(code, rest), scale, code.binary("fsub", scale, 1))
    size = code.binary("fdiv", expm1, code.binary("fadd", expm1, 2))
    return code.intrinsic("copysign", size, x)


def log(code: Assembly, x: Value) -> Value:
    tiny = code.compare("fcmp olt", x, _SMALLEST_NORMAL)
    bits = code.convert("bitcast", code.select(tiny, code.binary("fmul", x, 2.0**54), x), "i64")
    # x = 2^n * m, with m between √½ and √2.
    biased = code.binary("lshr", code.binary("add", bits, (1023 << 52) - _SQRT_HALF_BITS), 52)
    m = code.binary("sub", bits, code.binary("shl", code.binary("sub", biased, 1023), 52))
    n = code.convert("bitcast", code.binary("or", biased, 0x433 << 52), "double")
    n = code.binary("fsub", n, code.select(tiny, 2.0**52 + 1023 + 54, 2.0**52 + 1023))
    # log m = 2 atanh s, where s = f / (2 + f) and 2s = f - fs.
    f = code.binary("fsub", code.convert("bitcast", m, "double"), 1)
    s = code.binary("fdiv", f, code.binary("fadd", f, 2))
    square = code.binary("fmul", s, s)
    series = _polynomial(code, square, [2 / k for k in range(3, 23, 2)])
    tail = code.intrinsic("fma", square, series, code.binary("fmul", f, -1))
    result = code.intrinsic("fma", n, _LN2[1], code.intrinsic("fma", s, tail, f))
    result = code.intrinsic("fma", n, _LN2[0], result)
    result = code.select(code.compare("fcmp olt", x, math.inf), result, x)
    at_or_below_zero = code.select(code.compare("fcmp oeq", x, 0), -math.inf, math.nan)
    return code.select(code.compare("fcmp ole", x, 0), at_or_below_zero, result)


def log1p(code: Assembly, x: Value) -> Value:
    rounded = code.binary("fadd", x, 1)
    lost = code.binary("fsub", x, code.binary("fsub", rounded, 1))
    correction = code.binary("fdiv", lost, rounded)
    correction = code.select(code.compare("fcmp ord", correction, 0), correction, 0)
    return code.binary("fadd", log(code, rounded), correction)


def _sine(code: Assembly, x: Value, quarter_turns: int) -> Value:
    rest, n = _reduce(code, x, _HALF_PI)
    n = code.binary("add", n, quarter_turns)
    square = code.binary("fmul", rest, rest)
    odd = _polynomial(code, square, [(-1) ** k / math.factorial(2 * k + 1) for k in range(1, 8)])
    sine = code.intrinsic("fma", code.binary("fmul", rest, square), odd, rest)
    cosine = _polynomial(code, square, [(-1) ** k / math.factorial(2 * k) for k in range(9)])
    size = code.select(code.compare("icmp slt", code.binary("shl", n, 63), 0), cosine, sine)
    sign = code.binary("shl", code.binary("and", n, 2), 62)
    signed = code.binary("xor", code.convert("bitcast", size, "i64"), sign)
    return code.convert("bitcast", signed, "double")


def _mend_huge_angles(code: Assembly, name: str, x: Value, fast: Value) -> Value:
    size = code.intrinsic("fabs", x)
    result = code.slot("double", x.lanes)
    code.write(result, fast)
    huge = code.compare("fcmp ogt", size, _LARGEST_ANGLE)
    with code.when_any(huge):
        code.write(result, code.select(huge, code.each_lane(name, x), fast))
    return code.read(result)


def sin(code: Assembly, x: Value) -> Value:
    return _mend_huge_angles(code, "sin", x, _sine(code, x, 0))


def cos(code: Assembly, x: Value) -> Value:
    return _mend_huge_angles(code, "cos", x, _sine(code, x, 1))


def tan(code: Assembly, x: Value) -> Value:
    ratio = code.binary("fdiv", _sine(code, x, 0), _sine(code, x, 1))
    return _mend_huge_angles(code, "tan", x, ratio)


VECTOR_FUNCTIONS: dict[str, Callable[[Assembly, Value], Value]] = {
    function.__name__: function for function in (exp, tanh, log, log1p, sin, cos, tan)
}
