import re
import string

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QLocale, QPoint, Qt
from PySide6.QtGui import QColor, QFontDatabase, QTextLayout
from PySide6.QtWidgets import QAbstractButton, QLabel, QMenu, QWidget

from core.scene.edits import with_view
from core.scene.gallery import GALLERY, gallery_scene
from gui.i18n import language
from gui.i18n.language import catalogue
from gui.i18n.text import number, tr
from gui.style.theme import font
from gui.views.catalogue import VIEWS
from tests.strings import source_strings

ARABIC = re.compile("[\u0600-\u06ff]")
NAMES = {
    "Descent Lab",
    "AdaGrad",
    "RMSprop",
    "Adadelta",
    "Adam",
    "AdamW",
    "AMSGrad",
    "QHM",
    "Lion",
    "L-BFGS",
    "English",
}


def fields(text):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(text) if name}


def test_every_string_is_translated_and_keeps_its_fields():
    arabic = catalogue("ar")
    assert arabic.keys() == set(source_strings())
    assert [text for text, translated in arabic.items() if fields(text) != fields(translated)] == []
    assert {
        text for text, translated in arabic.items() if not ARABIC.search(translated)
    } - NAMES == {
        "{table}: {reason}",
        "{meaning} {symbol}",
        "{run} – {verdict}",
        "1/√k",
        "step {step} of",
    }


def test_no_word_of_the_window_needs_a_font_of_the_system(app):
    labels = [button.text() for button in app.window.findChildren(QAbstractButton)]
    texts = [
        *source_strings(),
        *catalogue("ar").values(),
        *labels,
        number(-1.5e-20),
        "\u2068∞\u2069",
    ]
    families = set()
    for text in texts:
        layout = QTextLayout(text, font(11))
        layout.beginLayout()
        layout.createLine().setLineWidth(1e5)
        layout.endLayout()
        families |= {run.rawFont().familyName() for run in layout.glyphRuns()}
    assert families == {"Inter", "Noto Sans Arabic UI"}


def test_the_window_switches_to_arabic_and_back_without_losing_anything(launch):
    app = launch(
        with_view(
            replace(gallery_scene(GALLERY["neuron"]), steps=3), panels=tuple(VIEWS), particles=100
        ),
        size=(1900, 1000),
    )
    app.slide(app.cards[0].sliders["lr"], 0.1)
    scene = app.scene
    app.choose(app.window.menus[2], "العربية")
    app.type(app.editor.field, "x +")
    window = app.window
    texts = [w.text() for kind in (QLabel, QAbstractButton) for w in window.findChildren(kind)]
    texts += [a.iconText() for menu in window.findChildren(QMenu) for a in menu.actions()]
    texts += [
        text for w in window.findChildren(QWidget) for text in (w.toolTip(), w.accessibleName())
    ]
    english = {text for text in texts if re.search("[A-Za-z]{2}", text) and not ARABIC.search(text)}
    assert len(texts) > 300
    assert english <= NAMES | {entry.formula for entry in GALLERY.values()}
    assert window.sidebar.x() > window.views.x()
    left, right = app.plane.frame.to_pixels(np.array([[-1, 0], [1, 0]]))
    assert left[0] < right[0]
    assert app.cards[0].sliders["lr"].track.layoutDirection() == Qt.LayoutDirection.LeftToRight
    assert "Noto Sans Arabic UI" in QFontDatabase.families()
    assert "\u2068-0.5\u2069" in tr("unstable above {value}", value=-0.5)

    app.choose(window.menus[2], "English")
    assert (app.scene, app.cards[0].title.text()) == (scene, "GD")
    app.press("Ctrl+Z")
    assert app.scene.runs[0].settings["lr"] == 0.4


def test_it_follows_the_system_language(monkeypatch):
    for locale, expected in (("ar_EG", "ar"), ("fr_FR", "en")):
        monkeypatch.setattr(
            language, "QLocale", type("System", (), {"system": lambda name=locale: QLocale(name)})
        )
        assert language.system_language() == expected


def test_no_panel_loses_its_right_border_in_arabic(app):
    app.choose(app.window.menus[2], "العربية")
    app.session.document.look(panels=("contour", "loss", "damping"))
    app.settle()
    picture, border = app.window.grab().toImage(), QColor(app.session.theme.border)
    for name in ("contour", "loss", "damping"):
        panel = app.window.views.panels[name]
        edge = panel.mapTo(app.window, QPoint(panel.width(), 15))
        assert border in [picture.pixelColor(edge - QPoint(x, 0)) for x in (1, 2, 3)]
    app.choose(app.window.menus[2], "English")
