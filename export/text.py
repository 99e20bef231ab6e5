"""The `text` format: plain text, with markers for lists and tabs between a table's cells."""

from collections.abc import Iterable, Sequence

from ..data.nodes import Nodes
from .content import Reader
from .items import Item, Table, lay_out, plain
from .selection import Selection


def to_text(nodes: Nodes, rows: Sequence[int]) -> str:
    """The visible text of the subtrees at `rows`."""
    return write_text(Reader(nodes).read(rows))


def render(selection: Selection) -> str:
    return write_text(selection.items)


def write_text(items: Iterable[Item]) -> str:
    return lay_out(items, _item, quote="  ")


def _item(item: Item) -> str:
    if isinstance(item, Table):
        lines = ("\t".join(map(plain, line)).rstrip() for line in item.cells)
        return "\n".join(filter(None, lines))
    return item.text
