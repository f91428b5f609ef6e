"""Compiles the first scene's kernels while Qt is still loading, and then opens the window."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from core.analysis.runs.stepping import step_path
from core.commands.loading import load_module
from core.commands.options import document_from
from core.engines.choice import Engines
from core.scene.lesson import Lesson
from core.scene.model import Scene


def _warm_up(scene: Scene, choice: str) -> None:
    """One step takes the same kernels as many. The real runs will report any failure."""
    for run in scene.runs:
        step_path(replace(scene, steps=1), run, Engines(choice))


def main(options: Namespace) -> None:
    document = document_from(options)
    scene = document.slides[0].scene if isinstance(document, Lesson) else document
    ThreadPoolExecutor(1, "warm-up").submit(_warm_up, scene, options.engine)
    lesson = document if isinstance(document, Lesson) else None
    load_module("gui.app", "the window").open_window(options, scene, lesson)
