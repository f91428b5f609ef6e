"""From a rule's text to its definition."""

import re
from collections.abc import Callable
from functools import partial

from core.optimizers.notation.characteristic import characteristic_of
from core.optimizers.notation.statements import read_statements
from core.optimizers.notation.step import initial_memory, take_step
from core.optimizers.notation.template import Template, template_of
from core.optimizers.notation.terms import terms_of
from core.optimizers.notation.typesetting import summary_of
from core.optimizers.rule import Definition

_OPTIONAL_LINE = re.compile(r"(?P<line>.*?)(?: *# with(?P<out>out)? (?P<key>\w+))?")


def definition_of(template: Template, text: str) -> Definition:
    terms = terms_of(template)
    return Definition(
        summary_of(template),
        partial(take_step, template, {name: node for name, (node, _) in terms.items()}),
        {name: form for name, (_, form) in terms.items() if form},
        partial(initial_memory, template),
        characteristic_of(template),
        max(template.evaluations, 1),
        text,
        "scaling" in terms,
    )


def written(*lines: str) -> Callable[[frozenset[str]], Definition]:
    """A line that ends in `# with KEY` or `# without KEY` counts only in that case."""

    def define(options: frozenset[str]) -> Definition:
        matches = filter(None, map(_OPTIONAL_LINE.fullmatch, lines))
        text = "\n".join(
            m["line"] for m in matches if not m["key"] or (m["key"] in options) != bool(m["out"])
        )
        return definition_of(template_of(read_statements(text)), text)

    return define
