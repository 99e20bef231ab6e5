"""A page's main content from either path, written by the exporters."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

import numpy as np

from ..data.blocks import block_from_box, region_of
from ..data.nodes import Nodes
from ..data.page import Page
from ..data.segmentation import Segmentation
from ..export import chunks, markdown, text
from ..export.content import Reader
from ..export.items import Item
from ..export.names import FORMATS
from ..export.selection import Entry, Filter, Selection
from .apply import Cut
from .repeats import without
from .sample import text_of

_BOX = (0, 0, 100, 100)


class Content:
    """`nodes(addresses)` gives the table, which may lack addresses if they are not asked for.

    `runs` are the subtrees that hold the content, in lists that are each read in one go.
    """

    def __init__(self, nodes: Callable[[bool], Nodes], runs: list[list[int]]) -> None:
        self.nodes, self.runs = cache(nodes), runs
        self._items: dict[bool, list[Item]] = {}

    @classmethod
    def of(cls, cut: Cut) -> Self:
        return cls(partial(cut.table.nodes, displays=cut.displays, base=cut.document.base), [cut.table.roots])

    @classmethod
    def chosen_in(cls, segmentation: Segmentation) -> Self:
        """The blocks that `pagecut segment --format text` would write."""
        selection = Filter().select(segmentation, FORMATS["text"].importance)
        nodes = selection.nodes
        return cls(lambda _: nodes, [selection.rows(entry) for entry in selection.entries])

    def items(self, addresses: bool = True) -> list[Item]:
        addresses |= True in self._items
        if addresses not in self._items:
            reader = Reader(self.nodes(addresses))
            self._items[addresses] = [item for run in self.runs for item in reader.read(run)]
        return self._items[addresses]

    def text(self, omit: Collection[str] = ()) -> str:
        return text.write_text(without(self.items(addresses=False), omit))

    def markdown(self, omit: Collection[str] = ()) -> str:
        return markdown.render(self._selection(self.nodes(True), omit))

    def chunks(self, omit: Collection[str] = ()) -> list[dict[str, Any]]:
        """The exporter's chunks, less what only a rendered page has: roles, boxes and the look of text."""
        nodes = self.nodes(True)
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
        items = without(self.items(), omit)
        block = block_from_box(np.array(_BOX), text="\n".join(map(text_of, items)))
        page = Page(np.zeros((1, 1, 3), np.uint8), nodes)
        return _OneBlock(Segmentation.of(page, [region_of([block])]), Filter(), items)


@dataclass(frozen=True)
class _OneBlock(Selection):
    """Content that has been read already, as a page of one block."""

    read: list[Item]

    def content(self, entry: Entry) -> list[Item]:
        return self.read
