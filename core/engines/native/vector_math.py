"""Elementary functions on whole vectors, within 4 units in the last place.

No vector library ships for all three platforms, and scalar calls would take most of a sweep's
time. Each function reduces its argument exactly and sums a polynomial on what is left. Without
fused multiply-adds, the reduction uses constants so short that their multiples are exact.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from core.engines.native.assembly import Assembly, Value
from core.engines.native.polynomials import economised, evaluate

# Adding this rounds to a whole number, which can then be read from the low bits.
_ROUNDER = 1.5 * 2.0**52
_LN2 = (0.6931471805599453, 2.3190468138462996e-17)
_LN2_SHORT = (0.6931471803691238, 1.9082149292705877e-10)  # n times the first is exact
_LARGEST_EXPONENT = 16
_PI = (3.141592653589793, 1.2246467991473532e-16, -2.9947698097183397e-33)
_LARGEST_ANGLE = 2.0**40  # beyond it, three parts of π are too few
_LARGEST_UNFUSED_ANGLE = 2.0**22
_VANISHED = 709.0  # here 2⁻ⁿ has the bits of 0
_SMALLEST_NORMAL = 2.0**-1022
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD


# What follows each function's linear term: of exp in x, of the others in x².
_EXP = economised([1 / math.factorial(n) for n in range(2, 18)], -0.3466, 0.3466, 10)
_SIN = economised([(-1) ** k / math.factorial(2 * k + 1) for k in range(1, 14)], 0, 2.4675, 8)
_ATAN = economised([(-1) ** k / (2 * k + 1) for k in range(1, 25)], 0, 0.1716, 11)
_ATANH = economised([2 / k for k in range(3, 31, 2)], 0, 0.02944, 8)
# 2 tanh(r/2) / r as a fraction in r², interpolated at Chebyshev's points up to r = log(2)/2.
_TANH_ABOVE = (1, 0.02777484284019455, 6.608868576697387e-05)
_TANH_BELOW = (1, 0.11110817617352645, 0.0009917700336777293)


def _in_short_parts(parts: Sequence[float], bits: int) -> list[float]:
    """The same sum, from three numbers of so many bits and a remainder."""
    rest, short = sum(map(Fraction, parts)), []
    for _ in range(3):
        mantissa, exponent = math.frexp(rest)
        short.append(math.ldexp(round(mantissa * 2**bits), exponent - bits))
        rest -= Fraction(short[-1])
    return [*short, float(rest)]


_PI_SHORT = _in_short_parts(_PI, 30)


def _ln2(code: Assembly) -> Sequence[float]:
    return _LN2 if code.has_fma else _LN2_SHORT


def _subtract(code: Assembly, x: Value, n: Value, period: Sequence[float]) -> Value:
    for part in period:
        x = code.intrinsic("fma", n, -part, x)
    return x


def _in_octaves(code: Assembly, x: Value, tail: Value | None = None) -> tuple[Value, Value, Value]:
    """q, and two powers of two, with exp(x + tail) = (1 + q) × both.

    Two, so that results overflow and underflow gradually, as they should.
    """
    x, rounder = _clamp(code, x, 750), _ROUNDER + 2 * 1023
    rounded = code.intrinsic("fma", x, 1 / _LN2[0], rounder)
    rest = _subtract(code, x, code.binary("fsub", rounded, rounder), _ln2(code))
    rest = code.binary("fadd", rest, tail) if tail else rest
    q = code.binary("fmul", rest, evaluate(code, rest, [1, *_EXP]))
    both = code.convert("bitcast", rounded, "i64")
    half = code.binary("lshr", both, 1)
    first, second = (
        code.convert("bitcast", code.binary("shl", exponent, 52), "double")
        for exponent in (half, code.binary("sub", both, half))
    )
    return q, first, second


def _clamp(code: Assembly, x: Value, limit: float) -> Value:
    x = code.select(code.compare("fcmp olt", limit, x), limit, x)
    return code.select(code.compare("fcmp ogt", -limit, x), -limit, x)


def exp(code: Assembly, x: Value, tail: Value | None = None) -> Value:
    q, first, second = _in_octaves(code, x, tail)
    return code.binary("fmul", code.intrinsic("fma", q, first, first), second)


def _expm1(code: Assembly, x: Value) -> Value:
    """Short of overflow. It shares all but its last steps with exp(x)."""
    q, first, second = _in_octaves(code, x)
    scale = code.binary("fmul", first, second)
    return code.intrinsic("fma", q, scale, code.binary("fsub", scale, 1))


def _logistic_parts(code: Assembly, x: Value) -> tuple[Value, Value, Value]:
    """e, 1 − e and 1 + e, for e = exp(−|x|), each times the same number.

    With |x| = r + n·log(2), exp(−r) is a fraction, whose division the caller shares.
    """
    size, rounder = code.intrinsic("fabs", x), _ROUNDER + 1023
    size = code.select(code.compare("fcmp olt", _VANISHED, size), _VANISHED, size)
    rounded = code.intrinsic("fma", size, -1 / _LN2[0], rounder)
    r = _subtract(code, size, code.binary("fsub", rounder, rounded), _ln2(code))
    power = code.binary("shl", code.convert("bitcast", rounded, "i64"), 52)
    power, square = code.convert("bitcast", power, "double"), code.binary("fmul", r, r)
    odd = code.binary("fmul", r, evaluate(code, square, _TANH_ABOVE))
    top = code.intrinsic("fma", odd, -0.5, evaluate(code, square, _TANH_BELOW))
    small = code.binary("fmul", power, top)
    less = code.intrinsic("fma", code.binary("fsub", 1, power), top, odd)
    return small, less, code.binary("fadd", small, code.binary("fadd", top, odd))


def sigmoid_tail(code: Assembly, x: Value) -> Value:
    small, _, more = _logistic_parts(code, x)
    return code.binary("fdiv", small, more)


def tanh(code: Assembly, x: Value) -> Value:
    # Spelled as the graph spells tanh's slope, so that the two share their polynomials.
    _, less, more = _logistic_parts(code, code.binary("fadd", x, x))
    return code.intrinsic("copysign", code.binary("fdiv", less, more), x)


def _half_exp(code: Assembly, x: Value) -> Value:
    """exp(|x|) / 2, which is finite a little beyond exp's reach."""
    q, first, second = _in_octaves(code, code.intrinsic("fabs", x))
    second = code.binary("fmul", second, 0.5)
    return code.binary("fmul", code.intrinsic("fma", q, first, first), second)


def cosh(code: Assembly, x: Value) -> Value:
    half = _half_exp(code, x)
    return code.binary("fadd", half, code.binary("fdiv", 0.25, half))


def sinh(code: Assembly, x: Value) -> Value:
    half, expm1 = _half_exp(code, x), _expm1(code, code.intrinsic("fabs", x))
    size = code.binary("fmul", expm1, code.binary("fadd", code.binary("fdiv", 0.25, half), 0.5))
    size = code.select(code.compare("fcmp ogt", half, 2.0**30), half, size)
    return code.intrinsic("copysign", size, x)


def _in_binary(code: Assembly, x: Value) -> tuple[Value, Value, Value]:
    """n, f and s, with x = 2^n × (1 + f) and 1 + f = (1 + s) / (1 − s) between √½ and √2."""
    tiny = code.compare("fcmp olt", x, _SMALLEST_NORMAL)
    bits = code.convert("bitcast", code.select(tiny, code.binary("fmul", x, 2.0**54), x), "i64")
    biased = code.binary("lshr", code.binary("add", bits, (1023 << 52) - _SQRT_HALF_BITS), 52)
    m = code.binary("sub", bits, code.binary("shl", code.binary("sub", biased, 1023), 52))
    n = code.convert("bitcast", code.binary("or", biased, 0x433 << 52), "double")
    n = code.binary("fsub", n, code.select(tiny, 2.0**52 + 1023 + 54, 2.0**52 + 1023))
    f = code.binary("fsub", code.convert("bitcast", m, "double"), 1)
    return n, f, code.binary("fdiv", f, code.binary("fadd", f, 2))


def log(code: Assembly, x: Value) -> Value:
    n, f, s = _in_binary(code, x)  # log(1 + f) = 2 atanh s, and 2s = f − fs
    square = code.binary("fmul", s, s)
    series = evaluate(code, square, _ATANH)
    tail = code.intrinsic("fma", square, series, code.negate(f))
    result = code.intrinsic("fma", n, _ln2(code)[1], code.intrinsic("fma", s, tail, f))
    result = code.intrinsic("fma", n, _ln2(code)[0], result)
    result = code.select(code.compare("fcmp olt", x, math.inf), result, x)
    at_or_below_zero = code.select(code.compare("fcmp oeq", x, 0), -math.inf, math.nan)
    return code.select(code.compare("fcmp ole", x, 0), at_or_below_zero, result)


def log1p(code: Assembly, x: Value) -> Value:
    rounded = code.binary("fadd", x, 1)
    lost = code.binary("fsub", x, code.binary("fsub", rounded, 1))
    correction = code.binary("fdiv", lost, rounded)
    correction = code.select(code.compare("fcmp ord", correction, 0), correction, 0)
    return code.binary("fadd", log(code, rounded), correction)


def power(code: Assembly, x: Value, y: Value) -> Value:
    """exp(y log x), with log x to twice the precision, since y magnifies its error."""
    if not code.has_fma:
        return code.each_lane("pow", x, y)
    x, y = code.alike(x, y)
    n, f, s = _in_binary(code, x)
    square = code.binary("fmul", s, s)
    # What the division rounded away: (f − s(2 + f)) / (2 + f), and 1 / (2 + f) = (1 − s) / 2.
    lost = code.intrinsic("fma", code.negate(s), f, code.intrinsic("fma", s, -2, f))
    series = code.binary("fmul", code.binary("fmul", s, square), evaluate(code, square, _ATANH))
    small = code.intrinsic("fma", lost, code.binary("fsub", 1, s), series)
    small = code.intrinsic("fma", n, _LN2_SHORT[1], small)
    high, low = _exact_sum(code, code.binary("fmul", n, _LN2_SHORT[0]), code.binary("fadd", s, s))
    high, low = _exact_sum(code, high, code.binary("fadd", low, small))
    product = code.binary("fmul", y, high)
    tail = code.intrinsic("fma", y, low, code.intrinsic("fma", y, high, code.negate(product)))
    usual = code.binary(
        "and",
        code.binary("and", code.compare("fcmp ogt", x, 0), code.compare("fcmp olt", x, math.inf)),
        code.compare("fcmp ole", code.intrinsic("fabs", y), _LARGEST_EXPONENT),
    )
    return mend(code, code.binary("xor", usual, 1), exp(code, product, tail), "pow", x, y)


def _exact_sum(code: Assembly, larger: Value, smaller: Value) -> tuple[Value, Value]:
    total = code.binary("fadd", larger, smaller)
    return total, code.binary("fsub", smaller, code.binary("fsub", total, larger))


def atan(code: Assembly, x: Value) -> Value:
    """The angle from the nearest of 0, π/4 and π/2 has a tangent below √2 − 1."""
    size = code.intrinsic("fabs", x)
    middle, steep = (code.compare("fcmp ogt", size, 2**0.5 + side) for side in (-1, 1))

    def by_angle(*choices: Value | float) -> Value:
        return code.select(steep, choices[2], code.select(middle, choices[1], choices[0]))

    rise = by_angle(size, code.binary("fsub", size, 1), -1)
    t = code.binary("fdiv", rise, by_angle(1, code.binary("fadd", size, 1), size))
    angle = code.binary("fadd", by_angle(0, math.pi / 4, math.pi / 2), _odd(code, t, _ATAN))
    return code.intrinsic("copysign", angle, x)


def _odd(code: Assembly, x: Value, coefficients: Sequence[float]) -> Value:
    """x + x³ times a polynomial in x²."""
    square = code.binary("fmul", x, x)
    cube = code.binary("fmul", x, square)
    return code.intrinsic("fma", cube, evaluate(code, square, coefficients), x)


def _sine(code: Assembly, x: Value, half_turns: float) -> Value:
    """sin(x + half_turns × π)."""
    rounded = code.intrinsic("fma", x, 1 / _PI[0], half_turns or _ROUNDER)
    rounded = code.binary("fadd", rounded, _ROUNDER) if half_turns else rounded
    n = code.binary("fsub", rounded, _ROUNDER)
    turns = code.binary("fsub", n, half_turns) if half_turns else n
    rest = _subtract(code, x, turns, _PI if code.has_fma else _PI_SHORT)
    size = _odd(code, rest, _SIN)
    sign = code.binary("shl", code.convert("bitcast", rounded, "i64"), 63)
    signed = code.binary("xor", code.convert("bitcast", size, "i64"), sign)
    return code.convert("bitcast", signed, "double")


def mend(code: Assembly, rare: Value, fast: Value, name: str, *operands: Value) -> Value:
    """Asks the C library for the rare cases."""
    result = code.slot("double", fast.lanes)
    code.write(result, fast)
    with code.when_any(rare):
        code.write(result, code.select(rare, code.each_lane(name, *operands), fast))
    return code.read(result)


def _mend_huge_angles(code: Assembly, name: str, x: Value, fast: Value) -> Value:
    largest = _LARGEST_ANGLE if code.has_fma else _LARGEST_UNFUSED_ANGLE
    huge = code.compare("fcmp ogt", code.intrinsic("fabs", x), largest)
    return mend(code, huge, fast, name, x)


def sin(code: Assembly, x: Value) -> Value:
    return _mend_huge_angles(code, "sin", x, _sine(code, x, 0))


def cos(code: Assembly, x: Value) -> Value:
    return _mend_huge_angles(code, "cos", x, _sine(code, x, 0.5))


def tan(code: Assembly, x: Value) -> Value:
    ratio = code.binary("fdiv", _sine(code, x, 0), _sine(code, x, 0.5))
    return _mend_huge_angles(code, "tan", x, ratio)


ELEMENTARY: dict[str, Callable[..., Value]] = {"pow": power} | {
    function.__name__: function
    for function in (exp, sinh, cosh, tanh, sigmoid_tail, log, log1p, sin, cos, tan, atan)
}
