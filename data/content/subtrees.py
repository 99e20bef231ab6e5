"""Subtrees of raw HTML as a table of nodes, which is read as a rendered page's is."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

import numpy as np
from selectolax.lexbor import LexborNode

from ..attributes import SCRIPTED, addresses
from ..errors import PagecutError
from ..limits import MAX_DEPTH, MAX_NODES
from ..nodes import HEADING_TAGS, TEXT, Nodes
from ..traits import Trait, declared_traits
from ..tree import Tree
from .clutter import PERMALINK_NAMES, SHARING
from .document import count_words
from .formulas import FORMULA_NAMES
from .listings import GUTTER_NAMES
from .media import ICON_NAMES
from .survey import BLOCK_TAGS as BLOCK_TAGS

# Those that make no difference to Markdown, and to plain text, unless their attributes or their place do.
UNSEEN_IN_MARKDOWN = frozenset({"span", "font", "abbr", "acronym", "cite", "small", "var"})
UNSEEN_IN_TEXT = UNSEEN_IN_MARKDOWN | {"a", "b", "strong", "i", "em", "kbd", "samp", "tt"}
_TELLING_TAGS = HEADING_TAGS | {"sup", "sub", "details", "button"}
_TELLING_ATTRIBUTES = frozenset(
    {"role", "title", "aria-label", "aria-hidden", "aria-controls", "aria-expanded", *SCRIPTED}
)
_TELLING_NAMES = re.compile(
    "|".join(names.pattern for names in (FORMULA_NAMES, GUTTER_NAMES, ICON_NAMES, PERMALINK_NAMES))
    + r"|more|toggle|b(ut)?to?n|copy|\btabs\b"
)
_ADDRESSED = frozenset({"a", "img", "iframe", "video", "audio", "source", "embed", "object"})
_NONE: dict[str, str] = {}
_BLOCK, _INLINE, _HIDDEN, _LINES = map(int, (Trait.BLOCK, Trait.INLINE, Trait.HIDDEN, Trait.LINES))


# An element whose children are being added: its row or else its parent's, those children, and whether it is
# in a link, keeps white space, is hidden, and gives every element in it a row.
_Open = tuple[int, Iterator[LexborNode], bool, bool, bool, bool]


class Subtrees:
    """Parallel lists in preorder. Row 0 stands for the page and holds the `roots`.

    By `mem_id`, `displays` says which elements are "block" or "inline" against their tags and which are
    dropped ("none"), and `traits` what else the page's style sheets do to them. A dropped one stays as an
    empty row, as it may still end a line. Most elements with one of the tags to `unwrap` get no row, and nor
    does idle white space: reading takes time by the row.
    """

    def __init__(
        self,
        roots: Iterable[LexborNode],
        displays: Mapping[int, str] = {},
        unwrap: Collection[str] = (),
        traits: Mapping[int, int] = {},
    ) -> None:
        self.parent, self.tag, self.text, self.attributes = [-1], ["html"], [""], [_NONE]
        self.display = ["block"]
        self.rows: dict[int, int] = {}  # of the elements, by `mem_id`
        self.roots: list[int] = []
        self.pieces: tuple[list[str], list[str]] = [], []  # the text that shows: outside links, and in them
        self._displays, self._unwrap, self._given = displays, unwrap, traits
        self._traits = {0: int(Trait.COMPUTED)}  # by row
        self._hidden: list[int] = []  # rows
        taken = {key for key, display in displays.items() if display == "none"}
        for root in roots:
            if not _lies_in(root, taken):
                taken.add(root.mem_id)
                self.roots.append(len(self.parent))
                self._add(root)

    def _add(self, root: LexborNode) -> None:
        parents, tags, texts, unwrap = self.parent, self.tag, self.text, self._unwrap
        waiting: list[_Open] = [(0, iter([root]), False, False, False, False)]
        while waiting:
            parent, children, linked, verbatim, hidden, _ = around = waiting[-1]
            for node in children:
                if (text := node.text_content) is not None:
                    if not hidden:
                        self.pieces[linked].append(text)
                    if unwrap and tags[-1] == TEXT and parents[-1] == parent:
                        texts[-1] += text
                    elif verbatim or not (unwrap and text.isspace() and self._starts_line(parent)):
                        self._append(parent, TEXT, text, _NONE, "inline", hidden)
                elif node.is_element_node and (opened := self._element(node, around)):
                    waiting.append(opened)
                    break
            else:
                waiting.pop()
            if len(waiting) > MAX_DEPTH:
                raise PagecutError(f"more than the limit of {MAX_DEPTH:,} levels of nesting")
        if len(parents) > MAX_NODES:
            raise PagecutError(f"more than the limit of {MAX_NODES:,} nodes")

    def _element(self, node: LexborNode, around: _Open) -> _Open | None:
        """Give an element its row, if it needs one. None if its children are not wanted."""
        parent, _, linked, verbatim, hidden, telling = around
        tag, key, own = node.tag or "", node.mem_id, node.attributes
        if tag == "head":
            return None
        traits = self._given.get(key, 0)
        notable = key in self._displays or not parent
        if own:
            traits |= declared_traits(style) if (style := own.get("style")) else 0
            traits |= _HIDDEN if "hidden" in own else 0
            telling = telling or _is_telling(own.get("class") or "")
            href = own.get("href") or ""
            notable = (
                notable
                or "#" in href
                or (href and SHARING.search(href))
                or not _TELLING_ATTRIBUTES.isdisjoint(own)
            )
            linked = linked or (tag == "a" and "href" in own)
        children = node.iter(include_text=True)
        if tag in self._unwrap and not (traits or telling or notable):
            return (parent, children, linked, verbatim, hidden, telling)
        row = self.rows[key] = len(self.parent)
        usual = "block" if traits & _BLOCK or (tag in BLOCK_TAGS and not traits & _INLINE) else "inline"
        if (display := self._displays.get(key, usual)) == "none":
            self._append(parent, "span", "", _NONE, usual, hidden)
            return None
        if tag in ("html", "body"):
            traits &= ~_HIDDEN
        if traits:
            self._traits[row] = traits
        if tag == "summary" and self.tag[parent] == "details":
            hidden = self._is_hidden(parent)
        hidden = hidden or bool(traits & _HIDDEN) or (tag == "img" and own.get("width") in ("0", "1"))
        attributes = {name: value or "" for name, value in own.items()} if own else _NONE
        if tag == "script":
            self._append(parent, tag, "", attributes | {"content": node.text()}, display, True)
            return None
        self._append(parent, tag, "", attributes, display, hidden)
        hidden = hidden or (tag == "details" and "open" not in own)
        verbatim = verbatim or tag == "pre" or bool(traits & _LINES)
        return (row, children, linked, verbatim, hidden, telling or hidden or tag in _TELLING_TAGS)

    def _append(
        self, parent: int, tag: str, text: str, attributes: dict[str, str], display: str, hidden: bool
    ) -> None:
        if hidden:
            self._hidden.append(len(self.parent))
        self.parent.append(parent)
        self.tag.append(tag)
        self.text.append(text)
        self.attributes.append(attributes)
        self.display.append(display)

    def _is_hidden(self, row: int) -> bool:
        at = bisect_left(self._hidden, row)
        return self._hidden[at : at + 1] == [row]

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
        return self.tree.end.tolist()

    def words_under(self, row: int) -> int:
        return count_words(" ".join(self.text[row : self.ends[row]]))

    def nodes(self, base: str) -> Nodes:
        """`base` is where relative addresses start from."""
        attributes = self.attributes.copy()
        for row, tag in enumerate(self.tag):
            if tag in _ADDRESSED:
                attributes[row] = attributes[row] | addresses(tag, attributes[row], base)
        visible = np.array([not text.isspace() for text in self.text])
        visible[self._hidden] = False
        traits = np.zeros(len(self), np.uint32)
        traits[list(self._traits)] = list(self._traits.values())
        return Nodes.from_columns(
            parent=self.parent,
            tag=self.tag,
            text=self.text,
            attributes=attributes,
            display=self.display,
            visible=visible,
            traits=traits,
        )


@lru_cache(4096)
def _is_telling(classes: str) -> bool:
    return bool(_TELLING_NAMES.search(classes.lower()))


def _lies_in(node: LexborNode | None, elements: Collection[int]) -> bool:
    while elements and node is not None:
        if node.mem_id in elements:
            return True
        node = node.parent
    return False
