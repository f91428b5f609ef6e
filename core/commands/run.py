"""descent-lab run"""

import json
import math
import sys
from argparse import Namespace

from core.commands.options import scene_from
from core.commands.reporting import report_handovers
from core.engines.choice import Engines
from core.experiments.paths import Path, trace_path
from core.export.table import csv_lines
from core.scene.model import Run
from core.verdict import Verdict


def main(options: Namespace) -> None:
    scene, engines = scene_from(options), Engines(options.engine)
    paths = [trace_path(scene, run, engines) for run in scene.runs]
    report_handovers(engines)
    if options.json:
        runs = list(map(_summary, scene.runs, paths))
        print(json.dumps({"engine": engines.used, "runs": runs}, allow_nan=False))
        return
    for lines in csv_lines(scene, paths):
        print(lines)
    for number, (run, path) in enumerate(zip(scene.runs, paths, strict=True), 1):
        print(f"run {number} ({run.spec}): {_in_words(run, path)}", file=sys.stderr)


def _in_words(run: Run, path: Path) -> str:
    detail = f" with period {path.period}" if path.period else ""
    detail += f" ({path.stationary})" if path.stationary else ""
    detail += " (not settling)" if path.is_wandering else ""
    detail += f", after {path.evaluations} evaluations" if run.rule.on_host else ""
    return f"{path.verdict.label} at step {path.reached}{detail}"


def _summary(run: Run, path: Path) -> dict[str, object]:
    def strict(value: float) -> float | None:
        return float(value) if path.complete and math.isfinite(value) else None

    summary = {
        "optimizer": run.optimizer,
        "settings": run.settings,
        "verdict": path.verdict.label,
        "steps": path.reached,
        "final": [strict(value) for value in path.weights[-1]],
        "final_loss": strict(path.losses[-1]),
        "period": path.period or None,
    }
    if run.rule.on_host:
        summary["evaluations"] = path.evaluations
    if path.average:
        summary["average"] = [strict(value) for value in path.average.weights[-1]]
        summary["average_loss"] = strict(path.average.losses[-1])
    return summary | ({"stationary": path.stationary} if path.verdict == Verdict.CONVERGED else {})
