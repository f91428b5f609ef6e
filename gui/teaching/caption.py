"""A paragraph of plain text with typeset mathematics between dollar signs."""

import math
import re
from collections.abc import Iterator

from PySide6.QtCore import QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QImage,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextOption,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.cancel import CancelToken
from gui.state.scheduler import Priority
from gui.state.task_slot import TaskSlot
from gui.style.theme import font
from gui.widgets.typeset import TYPESETTING, typeset_svg

# As in Markdown, so that "$5 and $6" stays text.
_MATHEMATICS = re.compile(r"\$(?=\S)([^$]{1,400}?)(?<=\S)\$(?!\d)")
SHARPNESS = 4  # image pixels for each of the paragraph's
MOST_EMS = 14  # about nine lines
SMALLEST = 0.05  # of its size: a text of nothing but line breaks gets this small


def _picture(latex: str, size: int, ink: str) -> QImage | None:
    """Padded so that its middle is the line's, which puts it on the baseline."""
    drawing = typeset_svg(latex, round(1.12 * size), ink, foreign=True)
    if not drawing:
        return None
    renderer = QSvgRenderer(drawing.encode())
    box, middle = renderer.viewBoxF(), -0.27 * size
    half = max(middle - box.top(), box.bottom() - middle)
    if not (0 < box.width() < 100 * size and half < 10 * size):
        return None
    image = QImage(
        math.ceil(box.width() * SHARPNESS),
        math.ceil(2 * half * SHARPNESS),
        QImage.Format.Format_ARGB32_Premultiplied,
    )
    image.fill(0)
    with QPainter(image) as painter:
        painter.scale(SHARPNESS, SHARPNESS)
        renderer.render(painter, QRectF(0, box.top() - middle + half, box.width(), box.height()))
    return image


def _pieces(text: str, size: int, ink: str, token: CancelToken) -> Iterator[str | QImage]:
    """What cannot be typeset is shown as it was typed."""
    for index, part in enumerate(_MATHEMATICS.split(text)):
        token.check()
        yield (_picture(part, size, ink) or f"${part}$") if index % 2 else part


class Caption(QWidget):
    """Unless it is `whole`, a long one is set smaller rather than let push the picture out."""

    def __init__(self, *, whole: bool = False) -> None:
        super().__init__()
        self._whole = whole
        self.text = ""
        self._ink = ""
        self._scale = 1.0
        self._document = QTextDocument(self, documentMargin=0)
        self._slot = TaskSlot(self, Priority.DETAILS, lane=TYPESETTING)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setFixedHeight(0)

    def show_text(self, text: str, size: int, ink: str) -> None:
        self.text, self._ink = text, ink
        self.setAccessibleName(text)
        self._slot.submit(
            lambda token: list(_pieces(text, size, ink, token)),
            lambda pieces: self._lay_out(pieces, size),
            (text, size, ink),
        )

    def _lay_out(self, pieces: list[str | QImage], size: int) -> None:
        document, option = self._document, QTextOption()
        document.clear()
        document.setDefaultFont(font(size))
        option.setTextDirection(
            Qt.LayoutDirection.RightToLeft
            if re.search("[\u0600-\u06ff]", self.text)
            else Qt.LayoutDirection.LeftToRight
        )
        document.setDefaultTextOption(option)
        cursor = QTextCursor(document)
        plain = cursor.charFormat()
        for index, piece in enumerate(pieces):
            if isinstance(piece, str):
                cursor.insertText(piece, plain)
                continue
            document.addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(f"math:{index}"), piece
            )
            image = QTextImageFormat()
            image.setName(f"math:{index}")
            image.setWidth(piece.width() / SHARPNESS)
            image.setHeight(piece.height() / SHARPNESS)
            image.setVerticalAlignment(QTextImageFormat.VerticalAlignment.AlignMiddle)
            cursor.insertImage(image)
        self._fit()

    def _fit(self) -> None:
        self._document.setTextWidth(self.width())
        height = 0 if self._document.isEmpty() else math.ceil(self._document.size().height())
        if self._whole:
            self.setFixedHeight(height)
        else:
            self.setMaximumHeight(min(height, MOST_EMS * self._document.defaultFont().pixelSize()))
        self._scale = 1.0
        while (
            self._scale > SMALLEST
            and self._document.size().height() * self._scale > self.height() > 0
        ):
            self._scale *= 0.96
            self._document.setTextWidth(self.width() / self._scale)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.maximumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paint_on(self, painter: QPainter) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(self._ink))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(self._scale, self._scale)
        self._document.documentLayout().draw(painter, context)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_on(painter)
