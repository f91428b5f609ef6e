"""descent-lab cloud"""

import sys
from argparse import Namespace

import numpy as np

from core.analysis.cloud import final_particles
from core.commands.options import one_run, scene_from
from core.commands.progress_bar import progress
from core.commands.reporting import report_handovers
from core.engines.choice import Engines
from core.expr.numbers import read_count
from core.system.files import replacing


def main(options: Namespace) -> None:
    scene, engines = scene_from(options), Engines(options.engine)
    run = one_run(scene, options, lambda run: run.is_noisy)
    particles = read_count(options.particles, "--particles")
    with replacing(options.output) as stream, progress(particles, "particles") as token:
        final = final_particles(scene, run, particles, engines, token)
        np.savez(stream, final=final)
    report_handovers(engines)
    lost = int((~np.isfinite(final).all(-1)).sum())
    print(
        f"{run.spec} on the {engines.used} engine: {particles:,} particles, {lost:,} lost",
        file=sys.stderr,
    )
