"""The passages of a page, nested as its elements nest them: into cards, lists and sections."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..data.nodes import Nodes
from .passages import PagePassage, ancestor


@dataclass(eq=False)
class PagePiece:
    """One passage, or an element that holds several pieces."""

    row: int
    children: list["PagePiece"] = field(default_factory=list, repr=False)
    passage: PagePassage | None = None
    parent: "PagePiece | None" = field(default=None, repr=False)
    span: range = range(0)  # of its passages


class Nesting:
    def __init__(self, passages: list[PagePassage], nodes: Nodes) -> None:
        self.root = _nested(passages, nodes)
        self.leaves: list[PagePiece] = []
        waiting, opened = [self.root], []
        while waiting:
            piece = waiting.pop()
            piece.span = range(len(self.leaves), len(self.leaves) + bool(piece.passage))
            (self.leaves if piece.passage else opened).append(piece)
            piece.children = _as_seen(piece, nodes)
            for child in reversed(piece.children):
                child.parent = piece
                waiting.append(child)
        for piece in reversed(opened):
            piece.span = range(piece.span.start, piece.children[-1].span.stop if piece.children else 0)
        self.passages = [leaf.passage for leaf in self.leaves if leaf.passage]

    def __len__(self) -> int:
        return len(self.leaves)

    def within(self, piece: PagePiece) -> list[PagePassage]:
        return self.passages[piece.span.start : piece.span.stop]

    def largest(self, chosen: Callable[[int], bool]) -> Iterator[PagePiece]:
        """The largest pieces, short of the whole page, that hold only chosen passages; in order."""
        before = np.cumsum([0, *map(chosen, range(len(self)))]).tolist()
        waiting = self.root.children[::-1]
        while waiting:
            piece = waiting.pop()
            if (count := before[piece.span.stop] - before[piece.span.start]) == len(piece.span):
                yield piece
            elif count:
                waiting += piece.children[::-1]


def _nested(passages: list[PagePassage], nodes: Nodes) -> PagePiece:
    """Elements that only wrap another make no piece, so new wrappers change nothing."""
    stack, last = [PagePiece(-1)], None
    for passage in passages:
        if last:
            fork = ancestor(nodes, last.rows[-1], passage.rows[0])
            while stack[-1].row > fork:
                stack.pop()
            if stack[-1].row < fork:
                stack[-1].children[-1] = PagePiece(fork, stack[-1].children[-1:])
                stack.append(stack[-1].children[-1])
        stack[-1].children.append(PagePiece(passage.holder, passage=passage))
        last = passage
    top = stack[0].children
    return top[0] if top and not top[0].passage else stack[0]


def _as_seen(piece: PagePiece, nodes: Nodes) -> list[PagePiece]:
    """The children in order. A flex box or a grid may show like items in another order than the markup's."""
    children = piece.children
    if len(children) < 2 or not nodes.display[piece.row].endswith(("flex", "grid")):
        return children
    items = []
    for child in children:
        row = child.row
        while row > piece.row and nodes.parent[row] != piece.row:
            row = int(nodes.parent[row])
        items.append(row)
    if (
        len({nodes.tag[row] for row in items}) > 1
        or len(set(items)) < len(items)
        or not nodes.visible[items].all()
    ):
        return children
    boxes = nodes.box[items]
    lines, current, floor = np.zeros(len(items), int), 0, -np.inf
    for line, i in enumerate(np.argsort(boxes[:, 1], kind="stable")):
        if boxes[i, 1] >= floor - 1:
            current, floor = line, boxes[i, 3]
        lines[i], floor = current, min(floor, boxes[i, 3])
    if len(set(lines)) > 1 and len(set(boxes[:, 1].round())) > len(set(lines)):
        return children  # staggered, as in masonry, where one longer text would shuffle the rest
    return [children[i] for i in np.lexsort((-boxes[:, 0] if nodes.rtl[piece.row] else boxes[:, 0], lines))]
