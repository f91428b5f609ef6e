"""The GPU engine: one fused kernel, a thread for each trajectory."""

from functools import lru_cache
from typing import Any

import cupy
import numpy as np

from core.arrays import Array
from core.engines.cuda_source import COMPILE_OPTIONS, cuda_source
from core.engines.job import Job
from core.engines.program import Program

BLOCK = 128
# Gradient evaluations in a launch: few enough to cancel, and for a display driver's watchdog.
LAUNCH_COST = 1_000_000_000
FEWEST_THREADS = 65_536


class CupyEngine:
    def __init__(self) -> None:
        self._card = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()

    def describe(self) -> str:
        return f"CuPy {cupy.__version__}, {self._card}"

    def run(self, job: Job) -> dict[str, Array]:
        kernel = _compile(job.program)
        outputs = job.empty_outputs(job.cells, cupy)
        shared = map(cupy.asarray, (job.parameters(), *job.looked_up()))
        arrays = [*shared, *job.columns(job.cells, cupy), *outputs]
        for first, last in job.chunks(max(FEWEST_THREADS, int(LAUNCH_COST / (job.cost + 10)))):
            bounds = np.array([first, last, job.cells], np.int64)
            kernel((-(-(last - first) // BLOCK),), (BLOCK,), (*bounds, *arrays))
            cupy.cuda.get_current_stream().synchronize()
            job.token.finished(last - first)
        return job.results([cupy.asnumpy(output) for output in outputs])


@lru_cache(maxsize=128)
def _compile(program: Program) -> Any:
    return cupy.RawKernel(cuda_source(program), "kernel", options=COMPILE_OPTIONS)
