"""Where a program uses each of its values, and how long its parts are."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

from core.engines.program import (
    Accumulate,
    Assign,
    Block,
    Call,
    LeaveUnless,
    Let,
    Program,
    Statement,
    Store,
    callee_of,
)


def stretches(body: list[Statement]) -> Iterator[list[Statement]]:
    """Each control statement alone, and each run of plain ones together."""
    for control, group in groupby(body, lambda s: isinstance(s, Block | LeaveUnless)):
        statements = list(group)
        yield from ([statement] for statement in statements) if control else [statements]


def names_in(statement: Statement) -> tuple[str, ...]:
    """Of values and locals; for a block, only its head."""
    match statement:
        case Let(name, node, args):
            return (name, node.name) if node.op == "var" else (name, *args)
        case Assign(local, name) | Accumulate(local, name):
            return local.name, name
        case Store(_, row, name):
            return row, name
        case LeaveUnless(name) | Block(_, name, _):
            return (name,)
        case Call(_, arrays, scalars, results):
            return (*chain(*arrays), *scalars, *(local.name for local in results))


def stretches_using(body: list[Statement]) -> Counter[str]:
    """For each name, how many stretches it appears in, at any depth."""
    uses: Counter[str] = Counter()
    for stretch in stretches(body):
        uses.update({name for statement in stretch for name in names_in(statement)})
        if isinstance(stretch[0], Block):
            uses.update(stretches_using(stretch[0].body))
    return uses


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
