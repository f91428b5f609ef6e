"""GLSL programs and the CUDA kernel template."""

from importlib.resources import files


def read_source(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
