import os

import pytest

from core.errors import UserError
from core.gallery import GALLERY, OPENING
from core.scene import edits
from core.scene.defaults import completed, gallery_scene
from core.scene.model import Camera
from core.scene.storage import open_document, save_scene
from tests.support import ROOT


@pytest.mark.parametrize("name", GALLERY)
def test_a_scene_survives_saving(name, tmp_path):
    scene = edits.with_run(gallery_scene(GALLERY[name]), 0, hidden=True)
    scene = edits.with_view(scene, camera=Camera(10, 20, 2), panels=("loss",), future=False)
    scene = edits.with_setting(scene, 1, "lr", 0.1 + 0.2)
    save_scene(scene, tmp_path / "a.descent")
    assert open_document(tmp_path / "a.descent") == scene


def test_a_scene_without_runs_stays_so(tmp_path):
    scene = edits.without_run(edits.without_run(gallery_scene(GALLERY["kink"]), 0), 0)
    save_scene(scene, tmp_path / "a.descent")
    assert open_document(tmp_path / "a.descent").runs == ()


def test_the_sample_of_format_1_opens_whole():
    scene = open_document(ROOT / "tests/cases/format-1.descent")
    assert (scene.loss, scene.constants, scene.start) == ("x² + κ y²", {"κ": 10}, (-2, 1))
    assert [run.spec for run in scene.runs] == ["gd:lr=0.09", "momentum:lr=0.02,beta=0.8"]
    assert (scene.steps, scene.seed, scene.runs[1].locked, scene.view.camera.zoom) == (
        120,
        7,
        True,
        1.5,
    )


def test_a_typed_file_with_a_byte_order_mark_is_completed(tmp_path):
    (tmp_path / "a").write_bytes(
        b'\xef\xbb\xbfformat = 1\r\nloss = "x^2"\r\n[[runs]]\r\noptimizer = "nesterov"\r\n'
    )
    assert completed(open_document(tmp_path / "a")).runs[0].settings == {"lr": 0.45, "beta": 0.9}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "format = 1"),
        (b"format = 2", "please update"),
        (b"format = 1", "loss"),
        (b'format = 1\nloss = "x^', "line 2, “loss.*cut short"),
        (b'format = 1\nloss = "x^"', "position 3"),
        (b'format = 1\nloss = "x"\nstep = 3', "step"),
        (b'format = 1\nloss = "x"\nsteps = "many"', "steps"),
        (b'format = 1\nloss = "x"\nstart = [nan]', "start"),
        (b'format = 1\nloss = "x"\n[view]\nregion = [[1, 1]]', "region"),
        (b'format = 1\nloss = "x"\n[[runs]]\noptimizer = "gd"\nsettings = {beta = 1}', "beta"),
        (b"\xff\xfe", "UTF-8"),
        (b"a = " + b"[" * 5000, "nested"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_names_its_fault(content, message, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(UserError, match=message):
        open_document(tmp_path / "bad")


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    target = tmp_path / "a.descent"
    target.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UserError, match="No space left"):
        save_scene(gallery_scene(OPENING), target)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(target, "old")]


def test_the_lock_holds_the_effective_step_below_one():
    scene = edits.with_run(
        gallery_scene(OPENING), 2, locked=True, settings={"lr": 0.1, "beta": 0.9}
    )
    assert edits.with_setting(scene, 2, "beta", 0.99).runs[2].settings["lr"] == 0.01
    for beta in (0.99, 1.0, 1.05, 0.999, 0.5):
        scene = edits.with_setting(scene, 2, "beta", beta)
    assert scene.runs[2].settings["lr"] == pytest.approx(0.5)
