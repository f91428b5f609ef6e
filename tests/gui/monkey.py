"""Works the window at random, with real mouse and key events, and notes all that goes wrong."""

import faulthandler
import random
import sys
import time
import traceback
from collections import Counter, deque

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QProgressDialog,
    QSplitterHandle,
    QWidget,
)
from shiboken6 import isValid

from core.scene.gallery import GALLERY, OPENING, gallery_scene
from core.scene.training_gallery import TRAINING_GALLERY
from gui.app import make_lasting
from gui.export.dialog import ExportDialog
from gui.state.task_slot import busy_slots
from gui.views.plot import Plot
from gui.views.surface.host import SurfaceHost
from gui.widgets.chooser import Chooser
from gui.widgets.number_field import NumberField
from gui.widgets.slider_track import SliderTrack
from gui.window.main_window import Window
from tests.gui.driver import LEFT, PLAIN, drop, turn_wheel
from tests.gui.staleness import changed_by_repainting, stale_results

HANG = 120  # seconds without an answer from the window
PATIENCE = 1.5  # seconds that a check waits for results before it calls for a cheaper scene
SIZE = 960, 540  # small, since painting takes most of the time
LEFT_ALONE = ("gpu",)  # its dialog can download packages

NUMBERS = "0 1 -1 2 3 7 40 150 400 0.5 0.9 0.99 1.5 0.01 1e-9 1e6 1e300 1e-300 4/9 0,05 ٠٫٢ nan 1e999 fast".split()  # noqa: SIM905
MANY_WEIGHTS = [
    *("x^2 + 2y^2 + 5z^2", "x y z", "sqrt(x) + y^2 + z^2", "0 (x + y + z)", "abs(x) + abs(y) + z^4"),
    *("(w1 w2 - 1)^2 + w3^2 + a w4^2", " + ".join(f"{n} w{n}^2" for n in range(1, 17))),
]  # fmt: skip
FORMULAS = [
    *GALLERY,
    *MANY_WEIGHTS,
    *("x^2", "x^4 + y^2", "a x^2 + b y^2", "1/x", "log(x) + y^2", "sqrt(x y)", "abs(x) + abs(y)"),
    *("0 x", "-x^2 - y^2", "1e300 (x^2 + y^2)", "1e-300 x^2", "(x - 1e6)^2 + y^2", "floor(x) + y"),
    " + ".join(f"log(1 + (x - {n}.3)^2 + (y + 0.{n}7)^2)" for n in range(30)),  # has subroutines
    *("sin(3x) cos(y)", "exp(x y)", "(a x + b - y)^2", "x +", "sinn(x)", "", "3", "<b>x</b>"),
]
WORDS = ["cosine", "1/(1 + k)", "log(k)", "k -", "", "$x^2$", r"$\frac{$", "<img src=a> &", "زخم"]
RULES = [
    *("w = w - lr*g", "p = beta*p + g; w -= eta*p", "w -= g/norm(g)", "w = 0", "w -= 0.03g", "w -= x*g", "w = w -", ""),
    *("w -= lr*grad(w - lr*g)", "w -= loss(w)/dot(g, g)*g", "v += g^2; w -= lr*g/sqrt(v)", "w = 1e300 w"),
]  # fmt: skip
TABLES = [
    *("x,y\n1,2\n2,4.1\n3,5.9\n4,8", "a;b;c\n1;0;x\n2;1;y\n5;1;z", "x,y\n1,\n2,3", "words", ""),
    *("x,y\n1,2", "a,b,c,d\n1,1,2,3\n1,0,4,1\n1,5,2,2\n1,3,3,9\n1,2,8,0"),
]
WIDTHS = ["1", "2", "3", "5", "12", "0", "-1", "2.5", "1e6"]
KEYS = "Tab Tab Shift+Tab Esc Return Up Down Left Right Space PgUp PgDown B P Ctrl+Z Ctrl+Shift+Z"


def _within(window, point):
    """QTest takes no point outside its window, and reads (0, 0) as the centre."""
    pairs = zip(point.toTuple(), window.size().toTuple(), strict=True)
    return QPoint(*(min(max(place, 1), side - 1) for place, side in pairs))


class Monkey:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.done, self.seconds = Counter(), Counter()
        self.faults = {}
        self.checks = Counter()
        self._recent = deque(maxlen=12)
        self._answering = []
        self._attending = True
        self._weights = {
            self.slide: 20,
            self.click: 18,
            self.command: 16,
            self.handle_picture: 12,
            self.type: 10,
            self.press: 10,
            self.open_menu: 4,
            self.choose: 6,
            self.change_family: 5,
            self.edit_layers: 3,
            self.edit_lesson: 2,
            self.edit_rule: 2,
            self.resize: 1.5,
            self.drop: 1,
            self.linger: 3,
            self.check: 4,
            self.close: 0.3,
        }
        (folder / "bad.descent").write_text("format = 1\nloss = 'x^")
        (folder / "table.csv").write_text(TABLES[0])
        self._open_window()
        self._attend()

    def note_fault(self, fault):
        if fault not in self.faults:
            self.faults[fault] = list(self._recent)
            print(f"\nAt action {self.done.total()}: {fault}", *self._recent, sep="\n  after ")

    def note_error(self, kind, error, trace):
        self.note_fault("".join(traceback.format_exception(error)))

    def act(self):
        faulthandler.dump_traceback_later(HANG, exit=True, file=sys.__stderr__)
        (action,) = self.random.choices(list(self._weights), list(self._weights.values()))
        self._recent.append(action.__name__)
        self._began = time.monotonic()
        self.done[action.__name__] += action() is not False
        self._wait(0)
        while QApplication.activePopupWidget() or QApplication.activeModalWidget():
            self._wait(2)
        if not self.window.isVisible():  # it has been closed
            self.window.deleteLater()
            self._open_window()
        self.seconds[action.__name__] += time.monotonic() - self._began

    def finish(self):
        self.check()
        while not self.window.close():
            self._wait(1)
        self.window.deleteLater()
        self._attending = False
        self._wait(20)
        faulthandler.cancel_dump_traceback_later()

    def _open_window(self):
        self.window = Window(gallery_scene(OPENING))
        self.window.setGeometry(0, 0, *SIZE)
        self.window.show()
        make_lasting(self.window)
        self.window.session.playback.shortest_period = 0.15  # or frames would take all the time
        self.window.session.playback.set_playing(True)
        self._wait(50)

    def _wait(self, milliseconds):
        """Unlike Qt's own wait, this lets the workers' threads run Python meanwhile."""
        end = time.monotonic() + milliseconds / 1000
        while True:
            QCoreApplication.processEvents()
            if not self._answering:
                QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.monotonic() >= end:
                return
            time.sleep(0.002)

    def _say(self, *details):
        self._recent[-1] += " " + " ".join(map(str, details))

    @property
    def _front(self):
        presenter = self.window.presenter
        front = presenter.audience or self.window
        if front.width() > 1400:  # a whole display
            front.showNormal()
            front.resize(*SIZE)
        if not front.isActiveWindow():  # there is no window manager to do it
            front.activateWindow()
            self._wait(5)
        return front

    def _pick(self, *kinds, among=None):
        found = [
            widget
            for kind in kinds
            for widget in (among or self._front).findChildren(kind)
            if isValid(widget)  # PySide can lose track of what Qt made, such as a splitter's handle
            if widget.isVisible() and widget.isEnabled() and not widget.visibleRegion().isEmpty()
        ]
        if not found:
            return None
        widget = self.random.choice(found)
        name = widget.accessibleName() or widget.property("text") or ""
        self._say(type(widget).__name__, repr(name))
        return widget

    def _spot(self, widget, overshoot=0.0):
        """In its window, through which events find the widget as a real mouse's do."""
        shares = (self.random.uniform(-overshoot, 1 + overshoot) for _ in range(2))
        at = QPoint(*(int(s * n) for s, n in zip(shares, widget.size().toTuple(), strict=True)))
        return widget.mapTo(widget.window(), at)

    def _click(self, widget):
        centre = widget.mapTo(widget.window(), widget.visibleRegion().boundingRect().center())
        QTest.mouseClick(widget.window().windowHandle(), LEFT, PLAIN, centre)

    def _drag(self, target, points):
        QTest.mousePress(target, LEFT, PLAIN, _within(target, points[0]))
        for point in points[1:]:
            if isValid(target):
                QTest.mouseMove(target, _within(target, point))
            if isValid(target) and self.random.random() < 0.03:
                QTest.keySequence(target, self.random.choice(["Ctrl+Z", "PgDown"]))
        if not isValid(target):  # a change of language can rebuild the window under the hand
            target = self._front.windowHandle()
        QTest.mouseRelease(target, LEFT, PLAIN, _within(target, points[-1]))

    def slide(self):
        if not (track := self._pick(SliderTrack, QSplitterHandle)):
            return False
        points = [self._spot(track), *(self._spot(track, 0.1) for _ in range(2))]
        return self._drag(track.window().windowHandle(), points[: self.random.randint(1, 3)])

    def click(self):
        return bool(button := self._pick(QAbstractButton)) and self._click(button)

    def command(self):
        front = self._front
        commands = self.window.commands.items()
        names = [n for n, a in commands if front is self.window or a in front.actions()]
        name = self.random.choice([name for name in names if name not in LEFT_ALONE])
        self._say(name)
        self.window.commands[name].trigger()

    def open_menu(self):
        if self._front is not self.window:
            return False
        menus = self.window.menus
        return self.random.choice([*menus, *[menus.lessons] * 4]).popup(QPoint(60, 30))

    def handle_picture(self):
        if not (picture := self._pick(Plot, SurfaceHost)):
            return False
        target, points = picture.window().windowHandle(), [self._spot(picture) for _ in range(3)]
        if isinstance(picture, SurfaceHost) and picture.view:
            target, points = picture.view, [picture.mapFrom(picture.window(), p) for p in points]
        how = self.random.choice(["hover", "click", "drag", "wheel"])
        self._say(how)
        if how == "hover":
            return QTest.mouseMove(target, _within(target, points[0]))
        if how == "wheel":
            amount = self.random.choice([-1200, -120, 120, 1200])
            return turn_wheel(target, points[0].toTuple(), amount)
        return self._drag(target, points[: 1 if how == "click" else 3])

    def type(self, among=None):
        if not (field := self._pick(QLineEdit, QPlainTextEdit, among=among)):
            return False
        formula = self.window.sidebar.landscape.editor.field
        if not among and formula.isVisible() and self.random.random() < 0.25:
            field = formula
        texts = NUMBERS if isinstance(field, NumberField) else WORDS
        text = self.random.choice(FORMULAS if field is formula or among else texts)
        self._say(repr(text))
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        (field.insert if isinstance(field, QLineEdit) else field.insertPlainText)(text)
        if not among and self.random.random() < 0.85:
            QTest.keyClick(field, Qt.Key.Key_Return)
        return True

    def choose(self):
        """A plane, a score, an activation, a loss or the data's settings, among others."""
        return bool(chooser := self._pick(Chooser)) and self._click(chooser)

    def change_family(self):
        card = self.window.sidebar.landscape
        if not card.isVisible() or self._front is not self.window:
            return False
        name = self.random.choice([*TRAINING_GALLERY, *MANY_WEIGHTS, *list(GALLERY)[:3]])
        self._say(name)
        if name in MANY_WEIGHTS:
            card.editor.field.setText(name)
            return QTest.keyClick(card.editor.field, Qt.Key.Key_Return)
        card.gallery.buttons[name].click()
        if self.random.random() < 0.7:  # or few checks could wait for the training
            scene = self.window.session.scene
            self.window.session.document.edit(replace(scene, steps=60), "fewer steps")
        return True

    def edit_layers(self):
        controls = self.window.sidebar.landscape.network
        if not (controls and controls.isVisible()):
            return False
        if self.random.random() < 0.5 or not (field := self._pick(NumberField, among=controls)):
            return self.random.choice([controls.fewer, controls.more]).click()
        self._say(text := self.random.choice(WIDTHS))
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        return QTest.keyClick(field, Qt.Key.Key_Return)

    def edit_rule(self):
        sidebar = self.window.sidebar
        runs = [run for run in self.window.session.scene.runs if not run.rule.on_host]
        if not (runs and sidebar.isVisible() and self._front is self.window):
            return False
        if sidebar.rule_editor is None or self.random.random() < 0.3:
            sidebar.edit_rule(self.random.choice(runs))
        self._say(repr(text := self.random.choice(RULES)))
        return sidebar.rule_editor.field.setPlainText(text)

    def press(self):
        keys = self.random.choice(KEYS.split())
        self._say(keys)
        QTest.keySequence(self._front.windowHandle(), keys)

    def edit_lesson(self):
        editor = self.window.editor
        if not editor.isVisible():
            return self.window.commands["author"].trigger()
        if editor.slides.count() and self.random.random() < 0.5:
            return editor.slides.setCurrentRow(self.random.randrange(editor.slides.count()))
        return self.random.choice([editor.add, editor.add, editor.remove, editor.done]).click()

    def resize(self):
        size = self.random.randint(300, 1280), self.random.randint(200, 720)
        self._say(size)
        self.window.resize(*size)

    def drop(self):
        thing = self.random.choice([*sorted(self.folder.iterdir()), *TABLES])
        self._say(repr(thing))
        drop(self.window, thing)
        self._wait(20)

    def linger(self):
        self._wait(self.random.choice([10, 30, 150]))

    def close(self):
        """In the middle of a computation."""
        self.window.session.document.look(panels=("contour", "surface", "map", "cloud", "fit"))
        self._wait(self.random.choice([0, 10, 60]))
        self.window.close()

    def check(self):
        """Once the window has come to rest, all that it shows must be of its scene."""
        session = self.window.session
        session.lesson_state.animator.stop()
        if not self._settle(PATIENCE):
            self.checks["too slow to wait for"] += 1
            session.results.choose_engine("auto")
            session.document.edit(gallery_scene(OPENING), "a cheaper scene")
            if not self._settle(HANG / 2):
                busy = [slot.parent() for slot in busy_slots(self.window)]
                self.note_fault(f"a computation was neither finished nor called off: {busy}")
            return
        self.checks["compared with the scene"] += 1
        for fault in stale_results(self.window):
            self.note_fault(f"stale: {fault}")
        if self.random.random() < 0.3:
            self.checks["compared with a fresh painting"] += 1
            for name, pixels in changed_by_repainting(
                self.window, lambda: self._settle(PATIENCE, pictures=True)
            ):
                np.save(kept := self.folder / f"pixels-{self.done.total()}.npy", pixels)
                self.note_fault(f"stale: the pixels of {name}, kept in {kept}")

    def _settle(self, seconds, pictures=False):
        """Pictures have timers too, after which labels move and veils lift."""
        end, calm = time.monotonic() + seconds, 0
        while calm < 2 and time.monotonic() < end:  # a result can prompt another request
            self._wait((40 if pictures else 15) if calm else 5)
            busy = bool(busy_slots(self.window))
            plots = self.window.findChildren(Plot) if pictures else []
            busy = busy or any(t.isActive() for p in plots for t in p.findChildren(QTimer))
            busy = busy or QApplication.activeModalWidget()
            calm = 0 if busy else calm + 1
        return calm == 2

    def _attend(self):
        """Menus and dialogs run event loops of their own, so a timer answers them."""
        if not self._attending:
            return
        QTimer.singleShot(10, self._attend)
        asking = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if asking and asking not in self._answering:
            self._answering.append(asking)
            self._recent.append(f"answer {type(asking).__name__}")
            try:
                self._answer(asking)
            finally:
                self._answering.pop()

    def _answer(self, asking):
        chance = self.random.random()
        if isinstance(asking, QProgressDialog):
            self._recent.pop()
            if chance < 0.02 or time.monotonic() - self._began > PATIENCE:
                asking.findChild(QAbstractButton).click()
        elif chance < 0.1 or (isinstance(asking, QMenu) and not asking.actions()):
            QTest.keyClick(asking, Qt.Key.Key_Escape)
        elif isinstance(asking, QMenu):
            avoided = [self.window.commands.get(name) for name in LEFT_ALONE]
            action = self.random.choice([a for a in asking.actions() if a not in avoided])
            self._say(action.text())
            asking.setActiveAction(action)
            if not action.menu():
                QTest.keyClick(asking, Qt.Key.Key_Return)
        elif isinstance(asking, QFileDialog):
            self._name_file(asking)
        elif isinstance(asking, QMessageBox):
            self.random.choice(asking.buttons()).click()
        elif isinstance(asking, ExportDialog):
            for box in (asking.what, asking.kind):
                box.setCurrentIndex(self.random.randrange(box.count()))
            for side in asking.sides:
                side.setText(self.random.choice(["16", "200", "321", "480", "0"]))
            asking.go.click()
        elif chance < 0.3 and (box := self._pick(QComboBox, among=asking)):
            box.setCurrentIndex(self.random.randrange(box.count()))
        elif chance < 0.4:
            self.type(asking)
        elif button := self._pick(QAbstractButton, among=asking):
            button.click()

    def _name_file(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"{self.random.randrange(4)}.{dialog.defaultSuffix()}"
        else:
            path = self.random.choice(sorted(self.folder.iterdir()))
        self._say(path.name)
        dialog.findChild(QWidget, "fileNameEdit").setText(str(path))
        dialog.accept()
