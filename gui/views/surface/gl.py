"""Thin helpers over Qt's OpenGL classes, which load whichever GL library Qt itself uses."""

from typing import Any

import numpy as np
from PySide6.QtGui import QImage, QOpenGLContext, QVector2D, QVector3D
from PySide6.QtOpenGL import QOpenGLShader, QOpenGLShaderProgram, QOpenGLTexture
from shiboken6 import VoidPtr

from core.engines.job import Array
from core.errors import UserError
from shaders import read_source

TRIANGLES, TRIANGLE_STRIP = 0x0004, 0x0005
DEPTH_BIT, COLOUR_BIT = 0x0100, 0x4000
LESS_OR_EQUAL, GREATER = 0x0203, 0x0204
ONE, ONE_MINUS_SOURCE_ALPHA = 1, 0x0303
DEPTH_TEST, BLEND = 0x0B71, 0x0BE2
NEAREST = 0x2600
FIRST_UNIT = 0x84C0


class Shader:
    def __init__(self, name: str) -> None:
        self._program = program = QOpenGLShaderProgram()
        self._functions = QOpenGLContext.currentContext().functions()
        head = "#version 330 core\n" + read_source("terrain.glsl")
        kind = QOpenGLShader.ShaderTypeBit
        built = all(
            program.addCacheableShaderFromSourceCode(stage, head + read_source(f"{name}.{suffix}"))
            for stage, suffix in ((kind.Vertex, "vert"), (kind.Fragment, "frag"))
        )
        if not (built and program.link()):
            raise UserError(
                "the graphics driver refused a shader: {log}", log=program.log().strip()
            )

    def use(self, **uniforms: Any) -> None:
        self._program.bind()
        for name, value in uniforms.items():
            location = self._program.uniformLocation(name)
            if isinstance(value, int):
                self._functions.glUniform1i(location, value)
            elif isinstance(value, float):
                self._functions.glUniform1f(location, value)
            elif isinstance(value, np.ndarray | tuple):
                vector = QVector2D if len(value) == 2 else QVector3D
                self._program.setUniformValue(location, vector(*map(float, value)))
            else:
                self._program.setUniformValue(location, value)


def _texture(pixels: Array, storage: Any, element: Any, smooth: bool) -> QOpenGLTexture:
    texture = QOpenGLTexture(QOpenGLTexture.Target.Target2D)
    texture.setFormat(storage)
    texture.setSize(pixels.shape[1], pixels.shape[0])
    texture.allocateStorage(QOpenGLTexture.PixelFormat.RGBA, element)
    texture.setData(QOpenGLTexture.PixelFormat.RGBA, element, VoidPtr(pixels.ctypes.data))  # type: ignore[call-overload]
    mode = QOpenGLTexture.Filter.Linear if smooth else QOpenGLTexture.Filter.Nearest
    texture.setMinMagFilters(mode, mode)
    texture.setWrapMode(QOpenGLTexture.WrapMode.ClampToEdge)
    return texture


def bind(texture: QOpenGLTexture, unit: int) -> None:
    """Leaves unit 0 active, since Qt binds each texture that it makes to the active unit."""
    texture.bind(unit)
    QOpenGLContext.currentContext().functions().glActiveTexture(FIRST_UNIT)


def float_texture(values: Array, *, smooth: bool = False) -> QOpenGLTexture:
    """From an array shaped [row, column, 4]."""
    pixels = np.ascontiguousarray(values, np.float32)
    return _texture(
        pixels, QOpenGLTexture.TextureFormat.RGBA32F, QOpenGLTexture.PixelType.Float32, smooth
    )


def table_texture(rows: Array) -> QOpenGLTexture:
    """Rows of four numbers, wrapped to a width that every driver allows."""
    width = min(len(rows) + 1, 2048)
    return float_texture(
        np.pad(rows, ((0, width - len(rows) % width), (0, 0))).reshape(-1, width, 4)
    )


def image_texture(image: QImage) -> QOpenGLTexture:
    image = image.convertToFormat(QImage.Format.Format_RGBA8888_Premultiplied)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return _texture(
        pixels, QOpenGLTexture.TextureFormat.RGBA8_UNorm, QOpenGLTexture.PixelType.UInt8, True
    )
