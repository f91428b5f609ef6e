"""What a rule that loops on the host may ask for, and what it tells in return."""

from typing import NamedTuple, Protocol

from core.arrays import Array
from core.messages import Message


class LineSearch(NamedTuple):
    """One step's search along w + t·direction."""

    direction: Array
    tried: tuple[float, ...]  # each t, in order
    accepted: float  # 0 if it found no lower point
    demanded: float | None  # the share of the tangent's fall that a trial had to achieve


class HostOracle(Protocol):
    def evaluate(self, w: Array) -> tuple[float, Array]: ...

    def gradient(self, w: Array) -> Array: ...

    def curvatures(self, w: Array) -> tuple[Array, Array]: ...

    def report(self, search: LineSearch) -> None: ...

    def give_up(self, reason: Message) -> None: ...
