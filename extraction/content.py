"""A page's main content from either path, written by the exporters."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from ..data.blocks import block_from_box, region_of
from ..data.content.parts import Item
from ..data.content.reader import Reader
from ..data.content.table import Table
from ..data.nodes import Nodes
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..export import chunks, markdown, text
from ..export.names import FORMATS
from ..export.selection import Entry, Filter, Selection
from .apply import Cut
from .repeats import without
from .sample import text_of

_BOX = (0, 0, 100, 100)


class Reading(NamedTuple):
    nodes: Nodes
    roots: list[int]  # the subtrees that hold the content
    items: list[Item]

    @classmethod
    def of(cls, table: Table, base: str) -> Self:
        nodes = table.nodes(base)
        return cls(nodes, table.roots, Reader(nodes).read(table.roots))


class Content:
    """It is read when a format is asked for: in `full`, or in a `plain` way that is enough for text."""

    def __init__(self, full: Callable[[], Reading], plain: Callable[[], Reading]) -> None:
        self.full, self._plain = cache(full), plain

    @classmethod
    def of(cls, cut: Cut) -> Self:
        base = cut.document.base
        return cls(lambda: Reading.of(cut.full_table(), base), lambda: Reading.of(cut.table, base))

    @classmethod
    def chosen_in(cls, segmentation: Segmentation) -> Self:
        """The blocks that `pagecut segment --format text` would write."""
        selection = Filter().select(segmentation, FORMATS["text"].importance)
        roots = [row for entry in selection.entries for row in selection.rows(entry)]
        reading = Reading(selection.nodes, roots, selection.items)
        return cls(lambda: reading, lambda: reading)

    def text(self, omit: Collection[str] = ()) -> str:
        return text.write_text(without(self._plain().items, omit))

    def markdown(self, omit: Collection[str] = ()) -> str:
        return markdown.render(self._selection(self.full().nodes, omit))

    def chunks(self, omit: Collection[str] = ()) -> list[dict[str, Any]]:
        """The exporter's chunks, less what only a rendered page has: roles, boxes and the look of text."""
        nodes = self.full().nodes
        bare = Nodes.from_columns(
            parent=nodes.parent,
            tag=nodes.tag,
            visible=nodes.visible,
            text=nodes.text,
            box=[_BOX] * len(nodes),
        )
        records = map(json.loads, chunks.render(self._selection(bare, omit)).split("\n")[:-1])
        found = []
        for record in records:
            images = [
                {key: one[key] for key in ("url", "alt", "context")} for one in record["images"] if one["url"]
            ]
            if record["text"] or images:
                found.append(
                    {key: record[key] for key in ("part", "headings", "text", "links")} | {"images": images}
                )
        return found

    def _selection(self, nodes: Nodes, omit: Collection[str]) -> Selection:
        items = without(self.full().items, omit)
        block = block_from_box(np.array(_BOX), text="\n".join(map(text_of, items)))
        page = Page(np.zeros((1, 1, 3), np.uint8), nodes)
        return _OneBlock(Segmentation.of(page, [region_of([block])]), Filter(), items)


@dataclass(frozen=True)
class _OneBlock(Selection):
    """Content that has been read already, as a page of one block."""

    read: list[Item]

    def content(self, entry: Entry) -> list[Item]:
        return self.read
