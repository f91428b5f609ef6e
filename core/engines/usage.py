"""Where a program uses each of its values."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby

from core.engines.program import Accumulate, Assign, Block, Call, LeaveUnless, Let, Statement, Store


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
