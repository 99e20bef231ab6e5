"""Subtrees of raw HTML as a table of nodes, which is read as a rendered page's is."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np
from selectolax.lexbor import LexborNode

from ..errors import PagecutError
from ..limits import MAX_DEPTH, MAX_NODES
from ..nodes import TEXT, Nodes
from ..sources.addresses import absolute
from ..tree import Tree
from .document import count_words

# Those that start a line of their own when no style sheet says otherwise.
BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre
    search section summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
# Those that make no difference to plain text, and to Markdown.
UNSEEN_IN_MARKDOWN = frozenset({"span", "font", "abbr", "acronym", "cite", "small", "sub", "sup", "var"})
UNSEEN_IN_TEXT = UNSEEN_IN_MARKDOWN | {"a", "b", "strong", "i", "em", "code", "kbd", "samp", "tt"}
_NONE: dict[str, str] = {}


class Subtrees:
    """Parallel lists in preorder. Row 0 stands for the page and holds the `roots`.

    `displays` says, by `mem_id`, which elements are "block" or "inline" against their tags, and which are
    dropped ("none"). A dropped one stays as an empty row, as it may still end a line. Elements with one of
    the tags to `unwrap` get no row, and nor does idle white space: reading takes time by the row.
    """

    def __init__(
        self, roots: Iterable[LexborNode], displays: Mapping[int, str] = {}, unwrap: Collection[str] = ()
    ) -> None:
        self.parent, self.tag, self.text, self.attributes = [-1], ["html"], [""], [_NONE]
        self.display = ["block"]
        self.rows: dict[int, int] = {}  # of the elements, by `mem_id`
        self.roots: list[int] = []
        self.pieces: tuple[list[str], list[str]] = [], []  # all the text: outside links, and in them
        self._displays, self._unwrap = displays, unwrap
        taken = {key for key, display in displays.items() if display == "none"}
        for root in roots:
            if not _lies_in(root, taken):
                taken.add(root.mem_id)
                self.roots.append(len(self.parent))
                self._add(root)

    def _add(self, root: LexborNode) -> None:
        parents, tags, texts = self.parent, self.tag, self.text
        unwrap, given = self._unwrap, self._displays
        # For each open element: its row or else its parent's, its children, and if it is in a link or `pre`.
        waiting = [(0, iter([root]), False, False)]
        while waiting:
            parent, children, linked, verbatim = waiting[-1]
            for node in children:
                if (text := node.text_content) is not None:
                    self.pieces[linked].append(text)
                    if unwrap and tags[-1] == TEXT and parents[-1] == parent:
                        texts[-1] += text
                    elif verbatim or not (unwrap and text.isspace() and self._starts_line(parent)):
                        self._append(parent, TEXT, text, _NONE, "inline")
                    continue
                if not node.is_element_node or (tag := node.tag or "") == "head":
                    continue
                row, key = parent, node.mem_id
                if tag not in unwrap or key in given or not parent:
                    row = self.rows[key] = len(parents)
                    usual = "block" if tag in BLOCK_TAGS else "inline"
                    if (display := given.get(key, usual)) == "none":
                        self._append(parent, "span", "", _NONE, usual)
                        continue
                    found = node.attributes
                    attributes = {name: value or "" for name, value in found.items()} if found else _NONE
                    self._append(parent, tag, "", attributes, display)
                link = linked or (tag == "a" and "href" in node.attrs)
                waiting.append((row, node.iter(include_text=True), link, verbatim or tag == "pre"))
                if len(waiting) > MAX_DEPTH:
                    raise PagecutError(f"more than the limit of {MAX_DEPTH:,} levels of nesting")
                break
            else:
                waiting.pop()
        if len(parents) > MAX_NODES:
            raise PagecutError(f"more than the limit of {MAX_NODES:,} nodes")

    def _append(self, parent: int, tag: str, text: str, attributes: dict[str, str], display: str) -> None:
        self.parent.append(parent)
        self.tag.append(tag)
        self.text.append(text)
        self.attributes.append(attributes)
        self.display.append(display)

    def _starts_line(self, parent: int) -> bool:
        """Whether the next child of `parent` would come first in a block, or right after one."""
        row = len(self.parent) - 1
        while row != parent and self.parent[row] != parent:
            row = self.parent[row]
        return self.display[row] == "block"

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def tree(self) -> Tree:
        return Tree(np.array(self.parent, np.int32))

    @cached_property
    def ends(self) -> list[int]:
        """Row i's subtree is `range(i, ends[i])`."""
        ends, parent = list(range(1, len(self) + 1)), self.parent
        for row in range(len(self) - 1, 0, -1):
            if ends[row] > ends[parent[row]]:
                ends[parent[row]] = ends[row]
        return ends

    def words_under(self, row: int) -> int:
        return count_words(" ".join(self.text[row : self.ends[row]]))

    def nodes(self, base: str) -> Nodes:
        """`base` is where relative addresses start from."""
        attributes = self.attributes.copy()
        for row, tag in enumerate(self.tag):
            if tag == "a" or tag == "img":
                attributes[row] = _addressed(attributes[row], base)
        return Nodes.from_columns(
            parent=self.parent,
            tag=self.tag,
            text=self.text,
            attributes=attributes,
            display=self.display,
            visible=[not text.isspace() for text in self.text],
        )


def _lies_in(node: LexborNode | None, elements: Collection[int]) -> bool:
    while elements and node is not None:
        if node.mem_id in elements:
            return True
        node = node.parent
    return False


def _addressed(attributes: dict[str, str], base: str) -> dict[str, str]:
    if "data-src" in attributes:  # as a script for lazy loading would
        attributes = attributes | {"src": attributes["data-src"]}
    found = {name: absolute(base, attributes[name].strip()) for name in ("href", "src") if name in attributes}
    return attributes | found
