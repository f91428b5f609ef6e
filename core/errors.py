"""Errors meant for users. They keep their template so that the window can translate it."""

import re

LONGEST_QUOTE = 500
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def translatable(text: str) -> str:
    """Mark a string that the window translates when it shows it."""
    return text


def quotable(text: str) -> str:
    """A stranger's text may be endless, or hold commands for a terminal."""
    return _CONTROL.sub("�", text[:LONGEST_QUOTE]) + "…" * (len(text) > LONGEST_QUOTE)


class UserError(ValueError):
    """Something the user can put right, with a message that names the cause.

    To a ValueError raised while it reads a file, msgspec adds the field's path.
    """

    def __init__(self, template: str, /, **fields: object) -> None:
        fields = {name: quotable(v) if isinstance(v, str) else v for name, v in fields.items()}
        super().__init__(template.format(**fields))
        self.template = template
        self.fields = fields


def at_field(field: str, reason: object) -> UserError:
    """For a fault in a file, with a path such as runs[0].settings, if it has one."""
    template = "{field}: {reason}" if field else "{reason}"
    return UserError(template, field=field, reason=reason)


class FormulaError(UserError):
    """A mistake in a formula, at a character counted from 0."""

    def __init__(self, template: str, position: int, /, **fields: object) -> None:
        super().__init__(template, **fields)
        self.position = position

    def __str__(self) -> str:
        return f"in the formula at position {self.position + 1}: {super().__str__()}"


class RuleError(UserError):
    """A mistake in a typed rule, which may have several lines."""

    def __init__(self, cause: FormulaError, text: str) -> None:
        lines = text[: cause.position].split("\n")
        super().__init__(
            translatable("in the rule at line {line}, position {column}: {reason}"),
            line=len(lines),
            column=len(lines[-1]) + 1,
            reason=UserError(cause.template, **cause.fields),
        )
        self.position = cause.position


class EngineError(UserError):
    """An engine is absent or has failed."""


class Cancelled(Exception):
    """A newer request has made this computation pointless."""
