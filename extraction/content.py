"""A page's main content from either path, written by the exporters."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple, Self

from ..data.content.lines import write_text
from ..data.content.parts import Part
from ..data.content.reader import read
from ..data.content.subtrees import Subtrees
from ..data.nodes import Nodes
from ..data.segmentation import Segmentation
from ..export import chunks
from ..export.markdown import headed_parts, write_markdown
from ..export.names import FORMATS
from ..export.selection import Filter
from .apply import Cut
from .repeats import without


class Reading(NamedTuple):
    nodes: Nodes
    roots: list[int]  # the subtrees that hold the content
    parts: list[Part]

    @classmethod
    def of(cls, subtrees: Subtrees, base: str) -> Self:
        nodes = subtrees.nodes(base)
        return cls(nodes, subtrees.roots, read(nodes, subtrees.roots))


class MainContent:
    """It is read when a format is asked for: in `full`, or in a `plain` way that is enough for text."""

    def __init__(self, full: Callable[[], Reading], plain: Callable[[], Reading]) -> None:
        self.full, self._plain = cache(full), plain
        self._headed: list[Part] | None = None  # with the headings that only a rendered page shows

    @classmethod
    def of(cls, cut: Cut) -> Self:
        base = cut.document.base
        return cls(lambda: Reading.of(cut.full_table(), base), lambda: Reading.of(cut.table, base))

    @classmethod
    def chosen_in(cls, segmentation: Segmentation) -> Self:
        """The blocks that `pagecut segment --format text` would write."""
        selection = Filter().select(segmentation, FORMATS["text"].importance)
        roots = [row for entry in selection.entries for row in selection.rows(entry)]
        reading = Reading(selection.nodes, roots, selection.parts)
        content = cls(lambda: reading, lambda: reading)
        content._headed = headed_parts(selection)
        return content

    def text(self, omit: Collection[str] = ()) -> str:
        return write_text(without(self._plain().parts, omit))

    def markdown(self, omit: Collection[str] = ()) -> str:
        return write_markdown(without(self._headed or self.full().parts, omit))

    def chunks(self, page: str, omit: Collection[str] = ()) -> list[dict[str, Any]]:
        return chunks.records_of(without(self.full().parts, omit), self.full().nodes, page)
