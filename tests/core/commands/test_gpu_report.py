import sys

import pytest

from core.commands import gpu_report
from core.engines import choice
from core.errors import EngineError


@pytest.mark.gpu
def test_a_real_card_passes_every_check(cli):
    if isinstance(reason := choice.load_engine("cupy"), str):
        pytest.skip(f"no GPU: {reason}")
    status, output, _ = cli("doctor --gpu-report")
    assert status == 0
    assert all(check.title in output for check in gpu_report.CHECKS)


def test_a_kernel_that_disagrees_is_named(cli, emulated_gpu, monkeypatch):
    cloud = next(check for check in gpu_report.CHECKS if check.title == "a cloud")._replace(side=4)
    skewed = cloud._replace(
        title="skewed", work=lambda on, side: cloud.work(on, side) + 1e-8 * (on.choice == "cupy")
    )
    monkeypatch.setattr(gpu_report, "CHECKS", (cloud, skewed))
    status, output, said = cli("doctor --gpu-report")
    assert (status, said.strip().rpartition(": ")[2]) == (2, "skewed")
    assert "a cloud" in output


@pytest.mark.parametrize("check", [c for c in gpu_report.CHECKS if "pause" in c.title])
def test_the_long_checks_do_pause(emulated_gpu, monkeypatch, check):
    choice.require_engine("cupy")
    kernel = sys.modules["core.engines.cupy_kernel"].Kernel
    monkeypatch.setattr(kernel, "_run_with_pauses", lambda *_: 1 / 0)
    with pytest.raises(EngineError, match="division by zero"):
        check.work(choice.Engines("cupy"), 2)
