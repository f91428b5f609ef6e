"""Stock pyqtgraph views."""

import sys

import numpy as np
import pyqtgraph as pg
import pyqtgraph.opengl as gl
from PySide6.QtWidgets import QApplication


def stock_surface(heights, trails):
    """The view, and a function that shows the trails up to a step."""
    view, axis = gl.GLViewWidget(), np.linspace(-1, 1, len(heights))
    view.addItem(gl.GLSurfacePlotItem(x=axis, y=axis, z=heights, shader="shaded"))
    lines = [gl.GLLinePlotItem(pos=trail, width=3, antialias=True) for trail in trails]
    for line in lines:
        view.addItem(line)
    view.setCameraPosition(distance=5.4)

    def show_until(step):
        for line, trail in zip(lines, trails, strict=True):
            line.setData(pos=trail[:step])

    return view, show_until


def stock_contours(shades, region, trails):
    view = pg.PlotWidget()
    (left, right), (bottom, top) = region
    view.addItem(pg.ImageItem(shades, rect=(left, bottom, right - left, top - bottom)))
    curves = [
        view.plot(trail, pen=pg.mkPen(index, width=2), antialias=True)
        for index, trail in enumerate(trails)
    ]
    view.setRange(xRange=region[0], yRange=region[1], padding=0)

    def show_until(step):
        for curve, trail in zip(curves, trails, strict=True):
            curve.setData(trail[:step], antialias=True)

    return view, show_until


def bare_window():
    application = QApplication(sys.argv)
    view = gl.GLViewWidget()
    view.addItem(gl.GLLinePlotItem(pos=np.eye(3)))
    view.resize(1600, 960)
    view.show()
    return application, view
