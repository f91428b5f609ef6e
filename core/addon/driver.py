"""Asks NVIDIA's driver which CUDA suits this computer."""

import ctypes
import sys
from typing import NamedTuple

from core.errors import UserError

_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_CAPABILITY_ATTRIBUTES = (75, 76)  # major and minor, in cuda.h
# CUDA 13 cannot compile for older cards, although its first drivers still run them.
_OLDEST_FOR_13 = (7, 5)


class Gpu(NamedTuple):
    name: str
    cuda: int


def find_gpu() -> Gpu:
    """The first card, which is the one that the engine uses."""
    try:
        driver = ctypes.CDLL(_LIBRARY)
    except OSError:
        raise UserError("no NVIDIA driver was found") from None
    version, device = ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0):
        raise UserError("the NVIDIA driver finds no GPU that it can use")
    driver.cuDriverGetVersion(ctypes.byref(version))
    newest = version.value // 1000
    if newest < 12:
        raise UserError(
            "the NVIDIA driver supports CUDA {found}, and 12 is needed: update it", found=newest
        )

    def attribute(number: int) -> int:
        value = ctypes.c_int()
        driver.cuDeviceGetAttribute(ctypes.byref(value), number, device)
        return value.value

    name = ctypes.create_string_buffer(256)
    driver.cuDeviceGetName(name, len(name), device)
    modern = newest >= 13 and tuple(map(attribute, _CAPABILITY_ATTRIBUTES)) >= _OLDEST_FOR_13
    return Gpu(name.value.decode(), 13 if modern else 12)
