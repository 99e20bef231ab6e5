"""What every step of reading asks of a table of nodes, worked out once."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from ..nodes import TEXT, Nodes
from ..traits import Trait

# Those that start a line of their own when no style sheet says otherwise.
BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre
    search section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
CELL_TAGS = ("td", "th")
_SAME_LINE = ("inline", "contents", "none", "ruby", "math")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Soft hyphens and spaces of no width, which only help to break lines, and the letters of icon fonts.
_SILENT = re.compile(r"[\xad\u200b\u2060\ufeff\ue000-\uf8ff]")


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "", text)


def tidy(text: str) -> str:
    """`text` on one line, with single spaces and nothing unseen."""
    words = " ".join(text.split())
    return words if words.isprintable() else " ".join(_SILENT.sub("", printable(words)).split())


class Survey:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes, self.tree = nodes, nodes.tree
        self.tag, self.attributes = nodes.tag, nodes.attributes
        self.parent: list[int] = nodes.parent.tolist()
        self.end: list[int] = self.tree.end.tolist()
        self._last = self.tree.end - 1
        self.is_text = nodes.is_tag({TEXT})
        self.length = np.array(list(map(len, map(str.strip, nodes.text))))  # [N] of a text, seen or not
        self.mass = self.tree.total(self.length + nodes.is_tag({"img"}))  # [N] of the whole subtree
        kinds = {display: code for code, display in enumerate(set(nodes.display))}
        facts = [(one == "none", one.startswith("inline-"), not one.startswith(_SAME_LINE)) for one in kinds]
        codes = list(map(kinds.__getitem__, nodes.display))
        self.undisplayed, self.is_inline_box, self.is_block = np.array(facts).T[:, codes]
        self.is_block &= ~nodes.is_tag({"::before", "::after", "br"})

    def rows(self, tags: Collection[str]) -> list[int]:
        return self.nodes.is_tag(tags).nonzero()[0].tolist()

    def holding(self, marked: np.ndarray) -> np.ndarray:
        """[N] whether each subtree has a marked node."""
        passed = marked.cumsum()
        return passed[self._last] > passed - marked

    def within(self, marked: np.ndarray) -> np.ndarray:
        """[N] whether each node, or an ancestor of it, is marked."""
        if not np.count_nonzero(marked):
            return marked.copy()
        steps = np.bincount(self.tree.end[marked], minlength=len(marked) + 1)[:-1]
        return (marked - steps).cumsum() > 0

    def nearest(self, marked: np.ndarray) -> list[int]:
        """For each node, the closest of itself and its ancestors that is marked, or -1."""
        found = [-1] * len(marked)
        for row in marked.nonzero()[0].tolist():
            found[row : self.end[row]] = [row] * (self.end[row] - row)
        return found

    def mask(self, rows: Collection[int]) -> np.ndarray:
        marked = np.zeros(len(self.tag), bool)
        if rows:
            marked[list(rows)] = True
        return marked

    def get(self, row: int, name: str) -> str:
        return self.attributes[row].get(name, "")

    def names(self, row: int) -> str:
        """What an element is called: its tag, role, id and classes."""
        own = self.attributes[row]
        return f"{self.tag[row]} {own.get('role', '')} {own.get('id', '')} {own.get('class', '')}".lower()

    def words(self, row: int) -> str:
        """The text of a subtree, whether or not it can be seen."""
        return tidy("".join(self.nodes.text[row : self.end[row]]))

    def children(self, row: int) -> Iterator[int]:
        child = row + 1
        while child < self.end[row]:
            yield child
            child = self.end[child]

    def ancestors(self, row: int, most: int) -> list[int]:
        found = []
        while len(found) < most and (row := self.parent[row]) > 0:
            found.append(row)
        return found

    def wrapper(self, row: int) -> int:
        """The outermost node that says no more than `row` does."""
        while self.parent[row] > 0 and self.mass[self.parent[row]] == self.mass[row]:
            row = self.parent[row]
        return row

    def wrapped(self, row: int) -> list[int]:
        """`row` and the elements in it that say all that it does, outermost first."""
        same = np.flatnonzero(self.mass[row : self.end[row]] == self.mass[row]) + row
        return [inner for inner in same.tolist() if self.tag[inner] != TEXT]

    def before(self, row: int) -> int:
        """The previous sibling that says something, or -1."""
        while (row := int(self.tree.previous[row])) >= 0 and not self.mass[row]:
            pass
        return row

    def after(self, row: int) -> int:
        """The next sibling that says something, or -1."""
        limit = self.end[self.parent[row]]
        while (row := self.end[row]) < limit and not self.mass[row]:
            pass
        return row if row < limit else -1

    def inherits(self, trait: Trait) -> np.ndarray:
        """[N] whether an inherited trait holds for each node."""
        own, computed = self.nodes.has(trait), self.nodes.has(Trait.COMPUTED)
        return own[self._styled] | (self.within(own & ~computed) & ~computed) if own.any() else own

    @cached_property
    def _styled(self) -> np.ndarray:
        return np.maximum(self.tree.nearest(self.nodes.has(Trait.COMPUTED)), 0)
