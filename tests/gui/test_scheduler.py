import gc
import threading
import weakref

import pytest
import shiboken6
from PySide6.QtCore import QObject

from core.analysis import outcome
from core.errors import UserError
from core.scene.edits import with_constant, with_view
from gui.state.scheduler import THREADS, Priority, scheduler
from gui.state.task_slot import TaskSlot, close_slots
from gui.views.geometry import visible_steps
from tests.support import scene_of


@pytest.fixture
def owner(qtbot):
    owner = QObject()
    yield owner
    if shiboken6.isValid(owner):
        close_slots(owner)
    qtbot.waitUntil(lambda: scheduler().is_idle)


def endless(started):
    def work(token):
        started.append(threading.current_thread())
        while True:
            token.check()
            threading.Event().wait(0.002)

    return work


def test_long_work_fills_no_more_than_its_share_and_never_shuts_out_paths(qtbot, owner):
    started, got = [], []
    for _ in range(3 * THREADS):
        TaskSlot(owner, Priority.SWEEPS).submit(endless(started), got.append)
    qtbot.waitUntil(lambda: len(started) == THREADS - Priority.SWEEPS)
    for priority in Priority.PATHS, Priority.DETAILS:
        TaskSlot(owner, priority).submit(lambda _, priority=priority: priority, got.append)
    qtbot.waitUntil(lambda: len(got) == 2)
    assert (got, len(started)) == ([Priority.PATHS, Priority.DETAILS], THREADS - Priority.SWEEPS)


def test_the_newest_request_wins_and_a_repeated_one_is_not_made(qtbot, owner):
    slot, gate, made, got = TaskSlot(owner, Priority.PATHS), threading.Event(), [], []
    for number in (0, 1, 2, 3, 3):
        slot.submit(lambda _, n=number: made.append(n) or (gate.wait(10) and n), got.append, number)
    gate.set()
    qtbot.waitUntil(lambda: not slot.busy)
    assert (made, got[-1]) == ([0, 3], 3)


def test_a_newer_request_ends_the_later_stages_of_an_older_one(qtbot, owner):
    slot, started, got, closed = TaskSlot(owner, Priority.SWEEPS), [], [], []

    def stages(token):
        try:
            yield "coarse"
            endless(started)(token)
        finally:
            closed.append(True)

    slot.submit_stages(stages, got.append)
    qtbot.waitUntil(lambda: bool(started))
    slot.submit(lambda _: "newer", got.append)
    qtbot.waitUntil(lambda: not slot.busy)
    assert (got, closed) == (["coarse", "newer"], [True])


def test_slots_in_one_lane_take_turns(qtbot, owner):
    inside, overlaps = threading.Lock(), []

    def work(_):
        if not inside.acquire(blocking=False):
            return True
        threading.Event().wait(0.02)
        inside.release()
        return False

    for _ in range(4):
        TaskSlot(owner, Priority.DETAILS, lane="one").submit(work, overlaps.append)
    qtbot.waitUntil(lambda: len(overlaps) == 4)
    assert overlaps == [False] * 4


def test_work_is_called_off_when_its_owner_goes(qtbot, owner):
    started, got = [], []
    TaskSlot(owner, Priority.SWEEPS).submit(endless(started), got.append)
    qtbot.waitUntil(lambda: bool(started))
    shiboken6.delete(owner)
    qtbot.waitUntil(lambda: scheduler().is_idle)
    assert got == []


def test_a_failure_is_reported_in_place_of_a_result(qtbot, owner):
    def fail(_):
        raise UserError("the formula is empty")

    slot, got = TaskSlot(owner, Priority.DETAILS), []
    with qtbot.waitSignal(slot.failed) as failure:
        slot.submit(fail, got.append)
    assert (str(failure.args[0]), got) == ("the formula is empty", [])


@pytest.mark.parametrize("cancelled", [False, True])
def test_what_a_task_holds_is_let_go_on_the_interface_thread(qtbot, owner, cancelled):
    slot, threads, widget = TaskSlot(owner, Priority.SWEEPS), [], QObject()
    weakref.finalize(widget, lambda: threads.append(threading.current_thread()))
    slot.submit_stages(lambda _, held=widget: [1, 2], lambda _, held=widget: None)
    del widget
    if cancelled:
        slot.cancel()
    qtbot.waitUntil(lambda: not slot.busy)
    gc.collect()
    assert threads == [threading.main_thread()]


def test_a_camera_move_wakes_only_the_3d_view(app, qtbot):
    document, camera = app.session.document, app.scene.view.camera
    with qtbot.assertNotEmitted(document.changed), qtbot.waitSignal(app.surface.frameSwapped):
        app.window.zoom.turn(1, 0)
    assert app.scene.view.camera != camera


def test_paths_are_drawn_while_their_verdicts_are_still_awaited(app, qtbot, monkeypatch):
    gate, judge, results = threading.Event(), outcome.judge_path, app.session.results
    monkeypatch.setattr(outcome, "judge_path", lambda *given: gate.wait(30) and judge(*given))
    app.session.document.edit(scene := with_constant(app.scene, "κ", 3.0), "κ")
    qtbot.waitUntil(lambda: results.paths.scene == scene)
    assert [each.path for each in app.plane.drawn_runs()] == list(results.paths.paths)
    assert results.outcome.scene != scene
    weights = results.paths.paths[0].weights
    gate.set()
    app.settle()
    assert results.outcome.scene == scene
    assert (results.outcome.paths[0].weights == weights).all()


def test_a_run_that_ends_far_from_a_narrow_view_is_drawn_whole_once_judged(launch):
    """GD hops from side to side across this view, on its way to a distant minimum."""
    scene = scene_of("(x - 5)^2/100 + y^2", (0, 10), "gd:lr=0.999", 400)
    app = launch(with_view(scene, region=((0.3, 0.4), (-0.05, 0.05))))
    (drawn,), frame = app.plane.drawn_runs(), app.plane.frame
    lines, _ = visible_steps(frame.to_pixels(drawn.path.weights), drawn.path, frame.rect)
    assert len(lines) > 0
