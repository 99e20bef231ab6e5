"""The `vips` method (Cai, Yu, Wen and Ma 2003): visual blocks, weighted separators, and their hierarchy."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ...data.blocks import block_from_nodes
from ...data.boxes import areas, sizes
from ...data.page import Page
from ...data.segmentation import Segmentation
from .classic import assemble, subtrees_of
from .vips_blocks import BlockFinder, Visual

# A separator's weight is the sum of these, and of the logarithm to base 2 of its width in steps of 8 pixels.
_RULE = 1.5  # an <hr> or a CSS border lies in it
_BACKGROUND = 2.0  # the colours on its two sides differ
_GUTTER = 1.5  # it is upright, and both sides are taller than a few lines
_FONT = 0.5  # the fonts differ, and twice this if the second is the larger, as at a heading
_ALIKE = -1.0  # both sides are plain text, or have the same tag
_SEAMLESS = 9  # a separator leaves a degree of coherence of this, less its weight
_OVERLAID = 5  # that of blocks with no separator between them
_TALL = 200  # CSS pixels
_SLACK = 2  # CSS pixels by which blocks may overlap and still have a separator


@dataclass
class VisualBlock:
    """A node of the content structure."""

    rows: list[int]  # the DOM subtrees that make it up
    coherence: int = 1  # the degree of coherence, 1 to 10; never less than the parent's
    children: list["VisualBlock"] = field(default_factory=list)

    def leaves(self) -> list["VisualBlock"]:
        found, waiting = [], [self]
        while waiting:
            block = waiting.pop()
            waiting += block.children[::-1]
            found += [] if block.children else [block]
        return found


def segment(page: Page, granularity: float) -> Segmentation:
    """Granularity 0 to 1 is a permitted degree of coherence of 2 to 10.

    The regions are the top level of the hierarchy. A block's score is its degree of coherence over 10.
    """
    root = structure(page, round(2 + 8 * granularity))
    nodes = page.require_nodes("the vips method")
    groups = [top.leaves() for top in root.children or [root] if top.rows]
    subtrees = iter(subtrees_of(nodes, [leaf.rows for group in groups for leaf in group]))
    blocks = [
        [block_from_nodes(nodes, next(subtrees), score=leaf.coherence / 10) for leaf in group]
        for group in groups
    ]
    return assemble(page, blocks)


def structure(page: Page, permitted: int = 6) -> VisualBlock:
    """The hierarchy of the page's blocks, refined until each leaf is more coherent than `permitted`.

    The paper merges blocks across the lightest separators first. Splitting at the heaviest first builds the
    same kind of tree, and can stop early.
    """
    finder = BlockFinder(page)
    if not finder.content.holds[0]:
        return VisualBlock([])
    root = VisualBlock([0])
    waiting = [(root, finder.divide(0))]
    while waiting:
        block, pool = waiting.pop()
        parts, coherence = _split(finder, pool)
        block.coherence = max(block.coherence, min(coherence, *(visual.coherence for visual in pool)))
        if block.coherence > permitted:
            continue
        if len(pool) > 1:
            for part in parts:
                block.children.append(
                    VisualBlock(sorted(row for one in part for row in one.rows), block.coherence)
                )
                waiting.append((block.children[-1], part))
        elif pool[0].coherence < 9:  # not text, so it has a next round
            waiting.append((block, finder.divide(pool[0].rows[0])))
    return root


def _split(finder: BlockFinder, pool: list[Visual]) -> tuple[list[list[Visual]], int]:
    """The parts between the heaviest separators, and the coherence that those leave the whole."""
    if len(pool) == 1:
        return [pool], 10
    boxes = np.array([finder.box(visual.rows) for visual in pool])
    options = []
    for axis in (1, 0):
        order = np.argsort(boxes[:, axis], kind="stable")
        starts, reach = boxes[order, axis], np.maximum.accumulate(boxes[order, axis + 2])
        cuts = (np.flatnonzero(starts[1:] >= reach[:-1] - _SLACK) + 1).tolist()
        bands = [order[start:stop] for start, stop in pairwise([0, *cuts, len(pool)])]
        levels = []
        for cut, (before, after) in zip(cuts, pairwise(bands), strict=True):
            nearest = pool[before[boxes[before, axis + 2].argmax()]], pool[after[0]]
            weight = _weight(finder, *nearest, axis, reach[cut - 1], starts[cut])
            levels.append(int(np.clip(round(_SEAMLESS - weight), 1, 10)))
        if cuts:
            heaviest = [cut for cut, level in zip(cuts, levels, strict=True) if level == min(levels)]
            options.append((min(levels), np.split(order, heaviest)))
    if not options:  # something lies over the rest; it is most often the largest
        largest = int(areas(boxes).argmax())
        return [[pool[largest]], pool[:largest] + pool[largest + 1 :]], _OVERLAID
    coherence, parts = min(options, key=lambda option: option[0])
    return [[pool[index] for index in part] for part in parts], coherence


def _weight(
    finder: BlockFinder, before: Visual, after: Visual, axis: int, start: float, stop: float
) -> float:
    """The weight of the separator from `start` to `stop` along `axis`, between two blocks that touch it."""
    nodes, first, second = finder.nodes, before.rows[-1], after.rows[0]
    weight = float(np.log2(1 + max(stop - start, 0) / 8))
    if finder.has_line(first, second, axis, start, stop):
        weight += _RULE
    if finder.background[first] != finder.background[second]:
        weight += _BACKGROUND
    if axis == 0 and min(sizes(finder.box(side.rows))[1] for side in (before, after)) > _TALL:
        weight += _GUTTER
    last_font, next_font = finder.fonts(before.rows)[-1:], finder.fonts(after.rows)[:1]
    if axis == 1 and last_font and next_font and last_font != next_font:
        weight += _FONT * (1 + (next_font[0][0] > last_font[0][0]))
    if min(before.coherence, after.coherence) >= 9 or nodes.tag[first] == nodes.tag[second]:
        weight += _ALIKE
    return weight
