"""Errors meant for users. They keep their template so that the window can translate it."""


def translatable(text: str) -> str:
    """Mark a string that the window translates when it shows it."""
    return text


class UserError(Exception):
    """Something the user can put right, with a message that names the cause."""

    def __init__(self, template: str, /, **fields: object) -> None:
        super().__init__(template.format(**fields))
        self.template = template
        self.fields = fields


class FormulaError(UserError):
    """A mistake in a formula, at a character counted from 0."""

    def __init__(self, template: str, position: int, /, **fields: object) -> None:
        super().__init__(template, **fields)
        self.position = position

    def __str__(self) -> str:
        return f"in the formula at position {self.position + 1}: {super().__str__()}"


class EngineError(UserError):
    """An engine is absent or has failed."""


class Cancelled(Exception):
    """A newer request has made this computation pointless."""
