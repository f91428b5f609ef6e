import pytest

from core.engines import choice
from core.engines.native import compiler
from tests.core.engines.host_cuda import HostCupy


@pytest.fixture(scope="session")
def host_cupy(tmp_path_factory):
    return HostCupy(tmp_path_factory.mktemp("cuda"))


@pytest.fixture
def emulated_gpu(host_cupy):
    """The real cupy engine, with its kernels checked by NVRTC and run by the host's compiler."""
    with host_cupy.installed():
        yield host_cupy


@pytest.fixture(params=["numpy", "native", "emulated", pytest.param("cupy", marks=pytest.mark.gpu)])
def engine(request, monkeypatch):
    if request.param == "optimised":  # as for every full map
        monkeypatch.setattr(compiler, "RUNS_TO_REPAY", 0)
        return "native"
    if request.param == "native":  # or a kernel that another test optimised would stand in
        monkeypatch.setattr(compiler, "kernels", {})
    if request.param == "emulated":
        request.getfixturevalue("emulated_gpu")
        return "cupy"
    if request.param == "cupy" and isinstance(reason := choice.load_engine("cupy"), str):
        pytest.skip(f"no GPU: {reason}")
    return request.param
