"""Builds and calls sweep.c: AVX2, libmvec and OpenMP, so gcc on x86-64 Linux."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

FLAGS = "-O3 -march=x86-64-v3 -ffast-math -fopenmp -fPIC"


def c_sweep(case):
    choice, source = case.name.upper().replace("-", "_"), Path(__file__).with_name("sweep.c")
    with tempfile.TemporaryDirectory() as folder:
        # Linked apart: -ffast-math there would switch denormals off for the whole process.
        for command in (
            ["gcc", *FLAGS.split(), f"-D{choice}", "-c", source],
            ["gcc", "-shared", "-fopenmp", "sweep.o", "-o", "sweep.so", "-lmvec", "-lm"],
        ):
            subprocess.run(command, cwd=folder, check=True)
        function = ctypes.CDLL(f"{folder}/sweep.so").sweep
    function.argtypes = [ctypes.c_long] * 2 + [ctypes.c_double] * 2 + [ctypes.c_void_p] * 3
    lr, beta = np.meshgrid(*(axis.values for axis in case.axes), indexing="ij")

    def run():
        loss = np.empty_like(lr)
        arrays = (array.ctypes.data for array in (lr, beta, loss))
        function(lr.size, case.scene.steps, *case.scene.start, *arrays)
        return loss

    return run
