import ctypes
import sys
from pathlib import Path

import pytest

from core.analysis.runs.job_builder import JobBuilder
from core.cancel import CancelToken
from core.engines.choice import Engines
from core.engines.native.compiler import compile_program
from tests.support import scene_of


def kilobytes():
    ctypes.CDLL(None).malloc_trim(0)
    return 4 * int(Path("/proc/self/statm").read_text().split()[1])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_kernel_keeps_its_code_and_not_its_compiler():
    """A long session holds hundreds, and a compiler takes 750 kB."""
    scene = scene_of("x^2 + sin(y)", (1, 1), "momentum")
    job = JobBuilder(scene, scene.runs[0]).recorded(CancelToken())
    Engines("native").run(job)
    before = kilobytes()
    kernels = [compile_program(job.program, optimised=False) for _ in range(100)]
    assert (kilobytes() - before) / len(kernels) < 200
