"""How a run can end."""

from enum import IntEnum


class Verdict(IntEnum):
    CONVERGED = 0
    DIVERGED = 1
    CYCLING = 2
    NOISE_FLOOR = 3
    UNDEFINED = 4
    UNFINISHED = 5

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")
