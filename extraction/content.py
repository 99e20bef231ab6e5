"""A page's main content from either path, written by the exporters."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from ..data.content.lines import write_text
from ..data.content.metadata import Metadata, read_metadata
from ..data.content.parts import Paragraph, Part, Table, plain
from ..data.content.reader import read, readable
from ..data.content.subtrees import Subtrees
from ..data.nodes import Nodes
from ..data.segmentation import Segmentation
from ..export import chunks
from ..export.markdown import headed_parts, write_markdown
from ..export.names import FORMATS
from ..export.selection import Filter
from .apply import Cut
from .teasers import teaser_lists


def text_of(part: Part) -> str:
    return " ".join((plain(part.spans) if isinstance(part, Table) else part.text).split())


class Reading(NamedTuple):
    nodes: Nodes
    roots: list[int]  # the subtrees that hold the content
    parts: list[Part]

    @classmethod
    def of(cls, subtrees: Subtrees, cut: Cut) -> Self:
        nodes, omit = subtrees.nodes(cut.document.base), cut.rule.omit
        parts = read(nodes, subtrees.roots)
        if omit:
            parts = [part for part in parts if not (isinstance(part, Paragraph) and text_of(part) in omit)]
        return cls(nodes, subtrees.roots, parts)


class MainContent:
    """It is read when a format is asked for: in `full`, or in a `plain` way that is enough for text."""

    def __init__(
        self, full: Callable[[], Reading], plain: Callable[[], Reading], metadata: Callable[[], Metadata]
    ) -> None:
        self.full, self._plain, self.metadata = cache(full), plain, metadata
        self.teasers = np.zeros(1, bool)  # [N] or [1], the nodes that were left out as other products
        self._headed: list[Part] | None = None  # with the headings that only a rendered page shows

    @classmethod
    def of(cls, cut: Cut) -> Self:
        return cls(
            lambda: Reading.of(cut.full_table(), cut),
            lambda: Reading.of(cut.table, cut),
            lambda: read_metadata(cut.document),
        )

    @classmethod
    def chosen_in(cls, segmentation: Segmentation, is_product: bool = False) -> Self:
        """What `pagecut segment --format text` would write, less any other products on a product's page."""
        selection = Filter().select(segmentation, FORMATS["text"].importance)
        nodes, teasers = selection.nodes, np.zeros(len(selection.nodes), bool)
        for row in teaser_lists(nodes) if is_product else ():
            teasers[row : nodes.tree.end[row]] = True

        def own(parts: list[Part]) -> list[Part]:
            return [part for part in parts if not any(teasers[span.row] for span in part.spans)]

        roots = [row for entry in selection.entries for row in selection.rows(entry)]
        if not own(selection.parts):  # a list of products, whatever the page says of itself
            teasers[:] = False
        reading = Reading(nodes, roots, own(selection.parts))
        content = cls(lambda: reading, lambda: reading, lambda: segmentation.metadata)
        content.teasers, content._headed = teasers, own(headed_parts(selection))
        return content

    def kept(self) -> np.ndarray:
        """[N] the nodes of the content, with the folded text that is read beside its subtrees."""
        nodes, roots, parts = self.full()
        chosen = np.zeros(len(nodes), bool)
        chosen[[*roots, *(span.row for part in parts for span in part.spans)]] = True
        return nodes.tree.spread(chosen, np.logical_or) & readable(nodes) & ~self.teasers

    def text(self) -> str:
        return write_text(self._plain().parts)

    def markdown(self) -> str:
        return write_markdown(self._headed or self.full().parts)

    def chunks(self, page: str, size: int) -> list[dict[str, Any]]:
        return chunks.records_of(self.full().parts, self.full().nodes, page, size)
