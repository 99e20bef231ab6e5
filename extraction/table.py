"""Subtrees of raw HTML as a table of nodes, so that the exporters read them as they read a rendered page."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np
from selectolax.lexbor import LexborNode

from ..data.capture.structure import _absolute as absolute
from ..data.errors import PagecutError
from ..data.limits import MAX_DEPTH, MAX_NODES
from ..data.nodes import TEXT, Nodes
from ..data.tree import Tree
from .document import count_words

# Those that start a line of their own when no style sheet says otherwise.
BLOCK_TAGS = frozenset(
    {
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "dir",
    }
    | {"div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5"}
    | {"h6", "header", "hgroup", "hr", "html", "legend", "li", "main", "menu", "nav", "ol", "p", "pre"}
    | {"search", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"}
)
_NONE: dict[str, str] = {}


class Table:
    """Parallel lists in preorder. Row 0 stands for the page and holds the `roots`.

    `dropped` elements, by `mem_id`, stay as empty rows, as they may still end a line.
    """

    def __init__(self, roots: Iterable[LexborNode], dropped: Collection[int] = ()) -> None:
        self.parent, self.tag, self.text, self.attributes = [-1], ["html"], [""], [_NONE]
        self.rows: dict[int, int] = {}  # of the elements, by `mem_id`
        self.roots: list[int] = []
        self._dropped = dropped
        for root in roots:
            if root.mem_id not in self.rows and not _lies_in(root, dropped):
                self.roots.append(len(self.parent))
                self._add(root)

    def _add(self, root: LexborNode) -> None:
        parents, tags, texts, attributes = self.parent, self.tag, self.text, self.attributes
        waiting = [(0, iter([root]))]
        while waiting:
            parent, children = waiting[-1]
            for node in children:
                if node.is_text_node:
                    parents.append(parent)
                    tags.append(TEXT)
                    texts.append(node.text_content or "")
                    attributes.append(_NONE)
                elif node.is_element_node and (tag := node.tag or "") != "head":
                    key = node.mem_id
                    row = self.rows[key] = len(parents)
                    gone = key in self._dropped
                    parents.append(parent)
                    tags.append(("div" if tag in BLOCK_TAGS else "span") if gone else tag)
                    texts.append("")
                    found = _NONE if gone else node.attributes
                    attributes.append(
                        {name: value or "" for name, value in found.items()} if found else _NONE
                    )
                    if not gone:
                        waiting.append((row, node.iter(include_text=True)))
                        break
            else:
                waiting.pop()
            if len(waiting) > MAX_DEPTH:
                raise PagecutError(f"more than the limit of {MAX_DEPTH:,} levels of nesting")
        if len(parents) > MAX_NODES:
            raise PagecutError(f"more than the limit of {MAX_NODES:,} nodes")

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

    @cached_property
    def words(self) -> list[int]:
        """[N] of each text node."""
        return [count_words(text) if text else 0 for text in self.text]

    def words_under(self, row: int) -> int:
        return sum(self.words[row : self.ends[row]])

    def nodes(self, addresses: bool, base: str, displays: Mapping[int, str]) -> Nodes:
        """Plain text is quicker without `addresses`. `displays`, by `mem_id`, stand in for style sheets."""
        display = ["block" if tag in BLOCK_TAGS else "inline" for tag in self.tag]
        for key in displays.keys() & self.rows.keys():
            display[self.rows[key]] = displays[key]
        attributes = self.attributes.copy()
        for row, tag in enumerate(self.tag):
            if tag == "a" or tag == "img":
                attributes[row] = _addressed(attributes[row], base) if addresses else _NONE
        return Nodes.from_columns(
            parent=self.parent,
            tag=self.tag,
            text=self.text,
            attributes=attributes,
            display=display,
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
