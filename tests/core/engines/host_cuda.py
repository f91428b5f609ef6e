"""Stands in for CuPy where there is no GPU.

Every kernel is compiled to a cubin by NVRTC, and the same source is built by the host's C++
compiler and run one thread after another. A block that shares its work gets a single thread.
"""

import ctypes
import importlib.metadata
import shutil
import subprocess
import sys
import types
from contextlib import contextmanager, nullcontext
from functools import cache

import numpy as np
import pytest

from core.engines import choice, speeds
from core.engines.job import Job

PRELUDE = """
#include <math.h>
#include <string.h>
#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __syncthreads()
#define __syncthreads_or(condition) (condition)
#define __ldg(address) *(address)
#define THREADS 1
static double shared[32768];
static struct { long long x; } blockIdx, blockDim, threadIdx;
static long long clock64() { static long long looks; return ++looks / 7; }
static double __longlong_as_double(long long bits) { double d; memcpy(&d, &bits, 8); return d; }
"""
LAUNCHER = """
struct Any { long long bits; template <class T> operator T() const { return (T)bits; } };
extern "C" void launch(long long blocks, long long threads, long long* a) {
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
            kernel(%s);
}
"""


@cache
def nvrtc():
    try:
        files = importlib.metadata.files("nvidia-cuda-nvrtc")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("NVRTC is not installed")
    libraries = {f.name: str(f.locate()) for f in files if ".so" in f.name and ".alt" not in f.name}
    ctypes.CDLL(next(path for name, path in libraries.items() if "builtins" in name))
    return ctypes.CDLL(next(path for name, path in libraries.items() if "libnvrtc.so" in name))


def compile_cubin(source, options):
    library, program, size = nvrtc(), ctypes.c_void_p(), ctypes.c_size_t()
    assert not library.nvrtcCreateProgram(
        ctypes.byref(program), source.encode(), b"k.cu", 0, None, None
    )
    flags = [flag.encode() for flag in (*options, "--gpu-architecture=sm_90")]
    failed = library.nvrtcCompileProgram(
        program, len(flags), (ctypes.c_char_p * len(flags))(*flags)
    )
    library.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    library.nvrtcGetProgramLog(program, log)
    assert not failed, log.value.decode()
    library.nvrtcGetCUBINSize(program, ctypes.byref(size))
    library.nvrtcDestroyProgram(ctypes.byref(program))
    assert size.value > 0


class HostStream(nullcontext):
    def __init__(self, non_blocking):
        super().__init__()

    def synchronize(self):
        pass


class HostCupy(types.ModuleType):
    __version__ = "emulated"
    empty, full, zeros = map(staticmethod, (np.empty, np.full, np.zeros))
    asarray, ascontiguousarray = map(staticmethod, (np.asarray, np.ascontiguousarray))
    asnumpy = staticmethod(lambda array, out: np.copyto(out, array))
    card = {"name": b"the host", "multiProcessorCount": 2, "sharedMemPerBlockOptin": 65536}
    rating = {"ClockRate": 1e12, "SingleToDoublePrecisionPerfRatio": 2}
    cuda = types.SimpleNamespace(
        runtime=types.SimpleNamespace(getDeviceProperties=lambda _: HostCupy.card),
        driver=types.SimpleNamespace(occupancyMaxActiveBlocksPerMultiprocessor=lambda *_: 2),
        Device=lambda _: types.SimpleNamespace(attributes=HostCupy.rating),
        Stream=HostStream,
        alloc_pinned_memory=bytearray,
    )

    def __init__(self, folder):
        super().__init__("cupy")
        self.folder = folder
        self.libraries = {}

    def RawKernel(self, source, name, options):
        def launch(grid, block, arguments, shared_mem):
            block = (1,) if "THREADS" in source else block
            words = [a.ctypes.data if a.ndim else int(a) for a in arguments]
            assert all(a.flags.c_contiguous for a in arguments)
            library = self.build(source, options, len(words))
            sizes = map(ctypes.c_longlong, (*grid, *block))
            library.launch(*sizes, (ctypes.c_longlong * len(words))(*words))

        launch.kernel = types.SimpleNamespace(ptr=0)
        return launch

    def build(self, source, options, count):
        if source not in self.libraries:
            compile_cubin(source, options)
            call = ", ".join(f"Any{{a[{i}]}}" for i in range(count))
            text = PRELUDE + source + LAUNCHER % call
            target = self.folder / f"{len(self.libraries)}.so"
            flags = ["-O1", "-ffp-contract=off", "-shared", "-fPIC", "-x", "c++", "-"]
            subprocess.run(["g++", *flags, "-o", target], input=text.encode(), check=True)
            self.libraries[source] = ctypes.CDLL(str(target))
        return self.libraries[source]

    @contextmanager
    def installed(self):
        nvrtc()
        if not shutil.which("g++"):
            pytest.skip("g++ is not installed")
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "cupy", self)
            patch.setitem(speeds.COMPILE_SECONDS, Job, 0)  # so that small tests reach it
            forget_engines()
            yield
        forget_engines()


def forget_engines():
    for name in ("cupy_engine", "cupy_kernel"):
        sys.modules.pop(f"core.engines.{name}", None)
    choice.load_engine.cache_clear()
    speeds._histories.clear()
