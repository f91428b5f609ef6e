"""Words for users that keep their template, so that the window can translate them."""


class Message:
    """A field may be another message."""

    def __init__(self, template: str, /, **fields: object) -> None:
        self.template = template
        self.fields = fields

    def __str__(self) -> str:
        return self.template.format(**self.fields)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if text[:1].isascii() else text  # γ is not Γ
