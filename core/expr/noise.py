"""Counter-based random numbers: a draw is a function of (seed, stream, particle, step) alone.

The generator is Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, SC 2011).
"""

import math

from core.expr.functions import sqrt
from core.expr.graph import Node, apply

LARGEST_SEED = 2**32 - 1

_ROTATIONS = ((13, 15, 26, 6), (17, 29, 16, 24))
_KEY_PARITY = 0x1BD11BDA


def word(value: Node | float) -> Node:
    return apply("to_word", value)


def threefry(key: tuple[Node, Node], counter: tuple[Node, Node]) -> tuple[Node, Node]:
    keys = (*key, key[0] ^ key[1] ^ _KEY_PARITY)
    a, b = counter[0] + keys[0], counter[1] + keys[1]
    for group in range(1, 6):
        for bits in _ROTATIONS[(group - 1) % 2]:
            a = a + b
            b = (apply("shl", b, bits) | apply("shr", b, 32 - bits)) ^ a
        a, b = a + keys[group % 3], b + (keys[(group + 1) % 3] + group)
    return a, b


def uniform(bits: Node) -> Node:
    """Strictly between 0 and 1."""
    return (apply("to_real", bits) + 0.5) * 2.0**-32


def normal_pair(seed: Node, particle: Node, step: Node) -> tuple[Node, Node]:
    """Two independent standard normal draws, by the Box-Muller transform."""
    first, second = threefry((word(seed), word(0)), (word(particle), word(step)))
    radius = sqrt(-2 * apply("log", uniform(first)))
    angle = 2 * math.pi * uniform(second)
    return radius * apply("cos", angle), radius * apply("sin", angle)
