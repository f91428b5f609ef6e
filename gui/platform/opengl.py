"""Asks for the OpenGL that the 3D view needs. `doctor` runs this module to see what it gets."""

import os
import sys
from functools import cache

from PySide6.QtGui import (
    QGuiApplication,
    QOffscreenSurface,
    QOpenGLContext,
    QOpenGLExtraFunctions,
    QSurfaceFormat,
)

from core.errors import UserError
from gui.platform.display import connect

_RENDERER = 0x1F01


def surface_format() -> QSurfaceFormat:
    wanted = QSurfaceFormat()
    wanted.setVersion(*((4, 1) if sys.platform == "darwin" else (3, 3)))
    wanted.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    wanted.setOption(QSurfaceFormat.FormatOption.ResetNotification)  # or a loss goes unseen
    return wanted


def offscreen_context() -> tuple[QOpenGLContext, QOffscreenSurface]:
    context, surface = QOpenGLContext(), QOffscreenSurface()
    context.setFormat(surface_format())
    surface.setFormat(surface_format())
    # Asked for a context without a display, Qt would print a warning of its own.
    headless = QGuiApplication.platformName() == "offscreen" and not os.environ.get("DISPLAY")
    if headless or not context.create():
        raise UserError("this display offers no OpenGL")
    surface.create()
    return context, surface


def gl_functions() -> QOpenGLExtraFunctions:
    """Not the context's own: their wrapper would outlive them, and then pass for another object."""
    return QOpenGLExtraFunctions(QOpenGLContext.currentContext())


@cache
def describe_opengl() -> str:
    """The version and the renderer. Raises if they will not do."""
    context, surface = offscreen_context()
    version = context.format().majorVersion(), context.format().minorVersion()
    if version < (3, 3) or context.isOpenGLES() or not context.makeCurrent(surface):
        raise UserError(
            "OpenGL 3.3 is needed, and this driver has {found}", found="{}.{}".format(*version)
        )
    renderer = gl_functions().glGetString(_RENDERER)
    context.doneCurrent()
    return "{}.{}, {}".format(*version, renderer)


if __name__ == "__main__":
    try:
        application = connect(QGuiApplication)
        print(describe_opengl())
    except UserError as error:
        print(error)
        sys.exit(1)
