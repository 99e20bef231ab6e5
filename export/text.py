"""The `text` format: plain text, with markers for lists and tabs between a table's cells."""

from collections.abc import Iterable

from ..data.content.parts import Item, Table, lay_out, plain
from .selection import Selection


def render(selection: Selection) -> str:
    return write_text(selection.items)


def write_text(items: Iterable[Item]) -> str:
    return lay_out(items, _item, quote="  ")


def _item(item: Item) -> str:
    if isinstance(item, Table):
        lines = ("\t".join(map(plain, line)).rstrip() for line in item.cells)
        return "\n".join(filter(None, lines))
    return item.text
