import pytest

from core.analysis.defaults import completed
from core.analysis.surveyed_edits import with_step_size_series
from core.data.source import Column, Stored
from core.scene import edits
from core.scene.gallery import GALLERY, OPENING, gallery_scene
from core.scene.lesson import Lesson, Slide
from core.scene.model import Camera, Scene
from core.scene.storage import open_document, save_document


@pytest.mark.parametrize("name", GALLERY)
def test_a_scene_survives_saving(name, tmp_path):
    scene = edits.with_run(gallery_scene(GALLERY[name]), 0, hidden=True)
    scene = edits.with_view(scene, camera=Camera(10, 20, 2), panels=("loss",), future=False)
    scene = edits.with_setting(scene, 1, "lr", 0.1 + 0.2)
    save_document(scene, tmp_path / "a.descent")
    assert open_document(tmp_path / "a.descent") == scene


def test_a_scene_without_runs_stays_so(tmp_path):
    scene = edits.without_run(edits.without_run(gallery_scene(GALLERY["kink"]), 0), 0)
    save_document(scene, tmp_path / "a.descent")
    assert open_document(tmp_path / "a.descent").runs == ()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_as_people_type_it_is_completed(end, tmp_path):
    lines = ["\ufeffformat = 1", 'loss = "x^2"', "[[runs]]", 'optimizer = "Nesterov"']
    (tmp_path / "a").write_bytes(end.join(lines).encode())
    assert completed(open_document(tmp_path / "a")).runs[0].settings == {"lr": 0.45, "beta": 0.9}


@pytest.mark.parametrize("as_lesson", [False, True])
def test_a_table_is_written_as_literal_strings_which_are_read_at_once(as_lesson, tmp_path):
    scene = Scene("(a - y)^2", data=Stored("t", (Column("y", bytes(24)),)))
    save_document(Lesson((Slide(scene),)) if as_lesson else scene, tmp_path / "a")
    assert f"values = '{'A' * 32}'" in (tmp_path / "a").read_text()


def test_the_lock_holds_the_effective_step_below_one():
    scene = edits.with_run(
        gallery_scene(OPENING), 2, locked=True, settings={"lr": 0.1, "beta": 0.9}
    )
    assert edits.with_setting(scene, 2, "beta", 0.99).runs[2].settings["lr"] == 0.01
    for beta in (0.99, 1.0, 1.05, 0.999, 0.5):
        scene = edits.with_setting(scene, 2, "beta", beta)
    assert scene.runs[2].settings["lr"] == pytest.approx(0.5)


def test_a_run_keeps_its_id_when_it_gets_another_colour(tmp_path):
    before = gallery_scene(GALLERY["bowl"])
    after = edits.with_duplicate(with_step_size_series(before, 0), 6)
    kept = [run for run in after.runs if run.hidden]
    assert [run.id for run in kept] == [run.id for run in before.runs]
    assert not {run.style for run in kept} & {run.style for run in before.runs}
    assert len({run.id for run in after.runs}) == len({run.style for run in after.runs}) == 9
    assert after.featured_run() == after.runs[2]
    save_document(after, tmp_path / "series.descent")
    assert open_document(tmp_path / "series.descent") == after
