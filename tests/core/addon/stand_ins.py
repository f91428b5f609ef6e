"""A driver library, and a folder of wheels whose CuPy runs kernels on the host."""

import os
import subprocess
import zipfile

from tests.support import ROOT

DRIVER = """
#include <string.h>
extern "C" {
int cuInit(unsigned) { return STATUS; }
int cuDeviceGet(int* device, int) { *device = 0; return 0; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGetName(char* name, int size, int) { strncpy(name, "Test Card", size); return 0; }
int cuDeviceGetAttribute(int* value, int which, int) {
    *value = which == 75 ? CAPABILITY / 10 : which == 76 ? CAPABILITY % 10 : -1;
    return 0;
}
}
"""
WORKING_CUPY = f"""
import os, pathlib, site, sys, tempfile
assert any(os.path.isdir(f"{{folder}}/cuda_toolkit") for folder in site.getsitepackages())
sys.path.append({str(ROOT)!r})
from tests.core.engines.host_cuda import HostCupy
sys.modules["cupy"] = HostCupy(pathlib.Path(tempfile.mkdtemp(dir=os.environ["XDG_CACHE_HOME"])))
"""


def build_driver(folder, version=13000, capability=89, status=0):
    library = folder / "libcuda.so.1"
    defines = f"-DVERSION={version}", f"-DCAPABILITY={capability}", f"-DSTATUS={status}"
    words = ["g++", "-shared", "-fPIC", *defines, "-x", "c++", "-", "-o", library]
    subprocess.run(words, input=DRIVER.encode(), check=True)
    return str(library)


def write_wheel(folder, name, version, files, headers=""):
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{headers}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)


def package_folder(folder, cupy=WORKING_CUPY, ballast=0):
    folder.mkdir(exist_ok=True)
    files = {"cupy/__init__.py": cupy, "cupy/ballast": bytes(ballast)}
    write_wheel(folder, "cupy_cuda13x", "14.0", files, "Requires-Dist: numpy\n")
    extras = "Provides-Extra: cudart\nProvides-Extra: nvrtc\n"
    write_wheel(folder, "cuda_toolkit", "13.0", {"cuda_toolkit/__init__.py": ""}, extras)
    write_wheel(folder, "numpy", "2.0", {"numpy/__init__.py": "raise SystemError"})
    return folder


def isolate(monkeypatch, folder):
    """A user's folder of the test's own, and a pip that knows of no index."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "بيانات المستخدم"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder / "بيانات المستخدم/descent-lab"
