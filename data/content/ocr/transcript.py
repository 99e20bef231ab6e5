"""A table of nodes made from the pixels of some blocks, so that every format reads them as it reads a DOM."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from ...blocks import text_of
from ...boxes import areas, centres
from ...nodes import TEXT, Nodes
from ...page import Page
from ...segmentation import Block, Box, Item, Segmentation
from ...shapes import shape_of
from ..lines import write_text
from ..units import read_unit
from . import require_ocr
from .layout import Element, arrange
from .line import UNREAD, Line

_LISTINGS = ("cards", "comments")  # roles whose items are read one by one
_UNREADABLE = "OCR could not read much of the text; it knows Latin, Chinese and Japanese script"
_SAME_SIZE = 1.13  # a pixel more or less of ink is within this


class Transcript:
    """What some `blocks` of `whole` say. The nodes have no XPaths, and so give no locators.

    If much of the text cannot be read, `whole` gains a warning.
    """

    def __init__(self, page: Page, whole: Segmentation, blocks: Sequence[Block]) -> None:
        require_ocr(page.source)
        from .reading import read_lines

        found = read_lines(page, [block.box for block in blocks])
        every = whole.blocks
        boxes = np.array([block.box for block in every]).reshape(-1, 4)
        owned = [_own(block, lines, every, boxes) for block, lines in zip(blocks, found, strict=True)]
        unread = [line.text == UNREAD for lines in owned for line in lines]
        if sum(unread) > max(1, len(unread) / 5) and _UNREADABLE not in whole.warnings:
            whole.warnings.append(_UNREADABLE)
        owned = [[line for line in lines if line.text != UNREAD] for lines in owned]
        self._columns: dict[str, list[Any]] = defaultdict(list)
        self._sizes = _usual_sizes([line for lines in owned for line in lines])
        self._add(Element("body"), -1)
        self._roots = {
            _key(block): self._add(Element("div", list(_elements(block, _with_code(lines)))), 0)
            for block, lines in zip(blocks, owned, strict=True)
        }
        self.nodes = Nodes.from_columns(**self._columns)
        self.nodes.box[:] = np.nan_to_num(self.nodes.extent, posinf=0, neginf=0)
        self.nodes.visible[:] = self.nodes.shown

    def rows(self, block: Block, item: Item | None = None) -> list[int]:
        """The subtrees of a block, or of one of its items; none if the block was not read."""
        if (root := self._roots.get(_key(block))) is None or item is None:
            return [] if root is None else [root]
        nodes, end, rows = self.nodes, self.nodes.tree.end, []
        first = root + 1
        own = slice(first, end[root])
        leaves = nodes.visible[own] & nodes.tree.is_leaf[own]
        inside = _inside(centres(nodes.box[own]), item.box)
        for row in (first + np.flatnonzero(inside & nodes.visible[own])).tolist():
            below = slice(row - first, end[row] - first)
            if (not rows or row >= end[rows[-1]]) and inside[below][leaves[below]].all():
                rows.append(row)
        return rows

    def worded(self, block: Block) -> Block:
        """A copy of `block` with its text and that of its items."""
        if not (rows := self.rows(block)):
            return block
        texts = (write_text(read_unit(self.nodes, self.rows(block, item))).rstrip() for item in block.items)
        items = [
            item.model_copy(update={"text": text}) for item, text in zip(block.items, texts, strict=True)
        ]
        return block.model_copy(update={"text": text_of(self.nodes, rows), "items": items})

    def _add(self, element: Element, parent: int) -> int:
        line, row = element.line or Line("", (0, 0, 0, 0)), len(self._columns["parent"])
        size = next(
            (usual for usual in self._sizes if 1 / _SAME_SIZE < line.size / usual < _SAME_SIZE), line.size
        )
        facts = {
            "parent": parent,
            "tag": element.tag,
            "box": line.box,
            "visible": element.line is not None,
            "text": line.text,
            "attributes": {"marker": element.marker} if element.marker else {},
            "display": "inline" if element.tag in (TEXT, "br", "img") else "block",
            "font_size": size,
            "font_weight": 700 if line.bold else 400,
            "color": (*line.colour, 255),
        }
        for name, value in facts.items():
            self._columns[name].append(value)
        for child in element.children:
            self._add(child, row)
        return row


def with_text(result: Segmentation, transcript: Transcript) -> Segmentation:
    """A copy of `result` in which the blocks of `transcript` have their text."""
    regions = [
        region.model_copy(update={"blocks": list(map(transcript.worded, region.blocks))})
        for region in result.regions
    ]
    return result.model_copy(update={"regions": regions})


def _key(block: Block) -> str:
    """The same for a block and its copies."""
    return str((block.box, block.polygon, block.role))


def _inside(points: np.ndarray, box: Box) -> np.ndarray:
    return np.asarray(((points >= box[:2]) & (points < box[2:])).all(axis=-1))


def _centres(lines: list[Line]) -> np.ndarray:
    return centres(np.array([line.box for line in lines]).reshape(-1, 4))


def _own(block: Block, lines: list[Line], every: list[Block], boxes: np.ndarray) -> list[Line]:
    """Each line belongs to the smallest block that holds its centre. `boxes` are those of `every` block."""
    x, y = _centres(lines).T
    own = shapely.intersects_xy(shape_of(block.polygon), x, y)
    near = ((boxes[:, :2] < block.box[2:]) & (boxes[:, 2:] > block.box[:2])).all(axis=1)
    for at in np.flatnonzero(near & (areas(boxes) < areas(np.array(block.box)))).tolist():
        own &= ~shapely.intersects_xy(shape_of(every[at].polygon), x, y)
    return [line for line, kept in zip(lines, own, strict=True) if kept]


def _with_code(lines: list[Line]) -> list[Line]:
    """`lines` from the top down. Code is a stretch of monospaced text, with the short lines close to it."""
    lines = sorted(lines, key=lambda line: line.box[1])
    votes = [line.code for line in lines]
    for at in range(1, len(lines) - 1):
        if (
            votes[at - 1]
            and votes[at + 1]
            and lines[at + 1].box[1] - lines[at - 1].box[3] < 3 * lines[at].size
        ):
            votes[at] = True
    runs: list[list[Line]] = []
    for at, line in enumerate(lines):
        if not at or False in votes[at - 1 : at + 1] or line.box[1] - lines[at - 1].box[3] > 2.2 * line.size:
            runs.append([])
        runs[-1].append(line)
    marked = []
    for run in runs:
        sure = [line for line in run if line.code]
        largest = 1.25 * max(line.size for line in sure) if sum(len(line.text) for line in sure) > 30 else 0
        marked += [line._replace(code=line.size < largest) for line in run]
    return marked


def _elements(block: Block, lines: list[Line]) -> Iterator[Element]:
    if not lines and block.role == "media":
        yield from arrange([Line("", block.box)], block.role)
        return
    points, left = _centres(lines), np.ones(len(lines), bool)
    for item in block.items if block.role in _LISTINGS else ():
        own = left & _inside(points, item.box)
        for chosen in (left & (points[:, 1] < item.box[1]), own):  # first what stands above it, in no item
            yield Element("div", list(arrange([lines[at] for at in np.flatnonzero(chosen)], block.role)))
            left = left & ~chosen
    yield from arrange([lines[at] for at in np.flatnonzero(left)], block.role)


def _usual_sizes(lines: list[Line]) -> list[float]:
    """The page's sizes of type, the most used first. Each line is taken to have the first that is near."""
    counts: Counter[int] = Counter()
    for line in lines:
        counts[round(line.size)] += len(line.text)
    sizes: list[float] = []
    for size, _ in counts.most_common():
        if all(max(size, other) > _SAME_SIZE * min(size, other) for other in sizes):
            sizes.append(max(size, 1))
    return sizes
