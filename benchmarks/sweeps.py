"""512×512 sweeps of 300 steps in float64, beside JAX, C and plain NumPy. Names select losses."""

import sys

import jax
import numpy as np

from benchmarks.cases import GALLERY_LOSSES, LOSSES, case_of
from benchmarks.peers.with_c import c_sweep
from benchmarks.peers.with_jax import UNROLLS, jax_sweep
from benchmarks.peers.with_numpy import GRADIENTS, numpy_sweep
from benchmarks.timing import available_engines, quickest, report
from core.analysis.runs.job_builder import JobBuilder
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.verdict import Verdict


def our_sweep(case, engine, stop_early=True):
    """The kernel of the window's map, which also says where each run ended and how."""
    grids = np.meshgrid(*(axis.values for axis in case.axes), indexing="ij", sparse=True)
    varied = {axis.name: grid for axis, grid in zip(case.axes, grids, strict=True)}

    def run():
        builder = JobBuilder(case.scene, case.run, varied)
        return Engines(engine).run(
            builder.judged(CancelToken(), detail="ending", stop_early=stop_early)
        )

    return run


def share_equal(ours, theirs):
    """Of the cells that converged, if any did: the others overflow, or magnify rounding."""
    verdict = ours["verdict"]
    compared = verdict == (
        Verdict.CONVERGED if Verdict.CONVERGED in verdict else Verdict.UNFINISHED
    )
    return np.isclose(ours["final_loss"], theirs, rtol=1e-6, atol=1e-9)[compared].mean()


def beside_jax(name, optimizer, engine):
    case = case_of(name, optimizer)
    # On a table one sweep takes JAX up to a minute, so a smaller grid chooses its unroll.
    trial = case_of(name, optimizer, 32) if case.scene.data else case
    unroll = min(UNROLLS, key=lambda each: quickest(jax_sweep(trial, each))[0])
    peer, theirs = quickest(jax_sweep(case, unroll))
    ours, cells = quickest(our_sweep(case, engine))
    # Adam never stops early, since no theory says that it will stay where it is.
    full = quickest(our_sweep(case, engine, False))[0] if optimizer == "momentum" else ours
    aim = 2 if engine == "cupy" else 4 if case.scene.data else 1.5
    ratio = report(f"{name[:34]}, {optimizer}", ours, "JAX", peer, aim)
    print(f"  {full:.1f} ms without early stopping; {share_equal(cells, theirs):.1%} equal JAX's")
    return ratio, peer / full


def beside_loops(name):
    case = case_of(name, "momentum")
    for engine, title, peer, target in (
        ("native", "C", c_sweep, 1 / 1.3),
        ("numpy", "plain NumPy", numpy_sweep, 1),
    ):
        (ours, cells), (time, theirs) = map(quickest, (our_sweep(case, engine, False), peer(case)))
        report(f"{name}, {engine}, no early stopping", ours, title, time, target)
        print(f"  {share_equal(cells, theirs):.1%} equal")


def main(names):
    engine = "cupy" if "cupy" in available_engines() else "native"
    print(f"{engine} beside JAX {jax.__version__} on {jax.devices()[0].device_kind}")
    ratios = {
        (name, optimizer): beside_jax(name, optimizer, engine)
        for name in names
        for optimizer in ("momentum", "adam")
    }
    if gallery := [each for (name, _), each in ratios.items() if name in GALLERY_LOSSES]:
        median, full = np.median(gallery, axis=0)
        print(f"median over the gallery: {median:.2f}x (aim 4x), {full:.2f}x without stopping")
    for name in sorted(GRADIENTS.keys() & names):
        beside_loops(name)
    if engine == "cupy":
        large = quickest(our_sweep(case_of("rosenbrock", "momentum", 2048, 1000), engine))[0]
        print(f"2048×2048 cells of 1,000 steps: {large:.1f} ms (aim 16 on an H100)")


if __name__ == "__main__":
    main(sys.argv[1:] or list(LOSSES))
