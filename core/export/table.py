"""Paths as CSV, with floats that round-trip."""

from collections.abc import Iterator, Sequence

from core.analysis.runs.trajectory import Trajectory
from core.scene.model import Scene


def csv_lines(scene: Scene, paths: Sequence[Trajectory]) -> Iterator[str]:
    # A weight's name has only letters, digits and brackets, so none needs quoting.
    yield ",".join(["run", "step", *scene.landscape.weights, "loss"])
    for number, path in enumerate(paths, 1):
        for run, line in ((str(number), path), (f"{number}-average", path.average)):
            if line:
                columns = [map(repr, column.tolist()) for column in (*line.weights.T, line.losses)]
                labels = (f"{run},{step}" for step in range(len(line.losses)))
                yield "\n".join(map(",".join, zip(labels, *columns, strict=True)))
