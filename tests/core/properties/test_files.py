import copy
import math
import tomllib
from contextlib import suppress

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from core.analysis.defaults import completed, framed
from core.analysis.outcome import outcome_of
from core.cancel import CancelToken
from core.data.reader import read_table
from core.errors import UserError
from core.lessons.library import ready
from core.scene.lesson import Lesson
from core.scene.storage import open_document, save_document
from tests.core.properties.budget import examples
from tests.core.properties.documents import LESSONS, scenes
from tests.support import ROOT

SAMPLES = [path.read_bytes() for path in sorted((ROOT / "tests/cases").glob("*.descent"))]
TABLES = [tomllib.loads(sample.decode()) for sample in SAMPLES]
ODD_VALUES = [
    *(0, -1, 1, 2, 101, 2**63, -(10**400), 0.5, -0.0, 5e-324, 1e308, -1e308, math.inf, math.nan),
    *(True, "", "x", "lr", "batch", "noise", "newton", "adam", "AAAAAAAA8H8=", "1/k", "\x1b[2J"),
    *([], [[]], [1e308, -1e308], [[0, 5e-324]], ["lr", "lr"], {}, {"lr": 1}, {"kind": "table"}),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("documents") / "a.descent"


@examples(50)
@given(scenes() | LESSONS)
def test_any_scene_or_lesson_survives_saving_and_opening(path, document):
    save_document(document, path)
    assert repr(open_document(path)) == repr(document)  # which also tells −0 from 0


def use(path):
    """As far as the window would take it, short of drawing."""
    try:
        document = open_document(path)
        if isinstance(document, Lesson):
            opened = [slide.scene for slide in ready(document).slides]
        else:
            opened = [framed(completed(document))]
    except UserError:
        return
    for scene in opened:
        if scene.steps <= 400:
            assert len(outcome_of(scene, "native", CancelToken()).paths) == len(scene.runs)


def places(value):
    """Each container in a file, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@examples(200)
@given(st.sampled_from(TABLES), st.data())
def test_a_file_with_any_field_changed_works_or_gets_a_message(path, table, data):
    table = copy.deepcopy(table)
    spots = list(places(table))
    container, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    container[key] = data.draw(st.sampled_from([None, *ODD_VALUES]))
    if container[key] is None:
        del container[key]
    path.write_text(tomli_w.dumps(table), encoding="utf-8")
    use(path)


@examples(200)
@given(st.sampled_from(SAMPLES), st.integers(0, 3000), st.integers(0, 40), st.binary(max_size=3))
def test_a_damaged_file_works_or_gets_a_message(path, sample, at, lost, inserted):
    at %= len(sample)
    path.write_bytes(sample[:at] + inserted + (sample[at + lost :] if lost < 30 else b""))
    use(path)


@examples(300)
@given(st.lists(st.sampled_from([*',,;\t\n\n\n\r" 0123.-xy٣\0²', "1e999", "Total", "1,234"])))
def test_any_text_is_a_table_or_gets_a_message(pieces):
    with suppress(UserError):
        data = read_table("".join(pieces), "t").data
        assert all(c.fault or len(data.values(c.name)) == data.rows for c in data.columns)
