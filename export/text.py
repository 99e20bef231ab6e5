"""The `text` format."""

from ..data.content.lines import write_text
from .selection import Selection


def render(selection: Selection) -> str:
    return write_text(selection.parts)
