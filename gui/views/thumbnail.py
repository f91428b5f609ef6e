"""A small picture of a scene, which any thread can draw."""

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter

from core.analysis.runs.judging import trace_path
from core.analysis.terrain.sample import Sampler
from core.analysis.terrain.surfaces import contours_of, curves_of
from core.engines.catalogue import UNCOMPILED
from core.engines.choice import Engines
from core.scene.model import Scene
from gui.style.theme import Theme
from gui.views import marks
from gui.views.contour import paint_contours
from gui.views.curve import height_range, paint_curve
from gui.views.geometry import Frame, visible_steps
from gui.views.training.thumbnail import paint_many_weights


def thumbnail(
    scene: Scene, size: QSize, theme: Theme, ratio: float, *, paths: bool = False
) -> QImage:
    region = scene.view.region
    image = QImage(size * ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(theme.paper))
    frame = Frame(QRectF(0, 0, size.width(), size.height()), region)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if scene.family != "drawable":
            paint_many_weights(painter, scene, frame.rect, theme)
            return image
        sampler = Sampler(scene.landscape, Engines(UNCOMPILED))  # an icon, drawn at once
        if len(region) == 1:
            curve = next(curves_of(sampler, region, size.width()))
            frame = frame._replace(window=(*region, height_range(curve)))
            paint_curve(painter, curve, frame, theme)
        else:
            paint_contours(
                painter,
                next(contours_of(sampler, region, region, (size.width(), size.height()))),
                frame,
                theme,
            )
        for run in (run for run in scene.runs if paths and not run.hidden):
            path = trace_path(scene, run, Engines())
            pixels = frame.to_pixels(np.column_stack([path.weights, path.losses])[:, :2])
            marks.draw_lines(
                painter,
                visible_steps(pixels, path, frame.rect)[0],
                theme.run_colour(run.style),
                1.2,
            )
    return image
