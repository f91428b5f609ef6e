"""How long a program is, which says what it costs to compile and to run."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from core.engines.program import Block, Let, Program, Statement, callee_of


def _all_of(body: list[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if isinstance(statement, Block):
            yield from _all_of(statement.body)


def _length(body: list[Statement]) -> int:
    """In statements, with those of each subroutine that it calls counted once."""
    own = list(_all_of(body))
    called = {callee_of(s.node) for s in own if isinstance(s, Let) and s.node.op == "call"}
    return len(own) + sum(_length(each.body) for each in called)


class Lengths(NamedTuple):
    """In statements."""

    whole: int
    evaluation: int  # the first `repeat`, which is the one that steps; or else the whole


_lengths: WeakKeyDictionary[Program, Lengths] = WeakKeyDictionary()


def lengths_of(program: Program) -> Lengths:
    if program not in _lengths:
        whole = _length(program.body)
        loops = (s for s in _all_of(program.body) if isinstance(s, Block) and s.form == "repeat")
        _lengths[program] = Lengths(whole, next((_length([loop]) for loop in loops), whole))
    return _lengths[program]
