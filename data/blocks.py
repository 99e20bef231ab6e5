"""Making blocks and regions from nodes and boxes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .boxes import union
from .locators import locate
from .nodes import TEXT, Nodes
from .segmentation import Block, Box, Region, rectangle

_SAME_LINE = ("inline", "contents", "none", "ruby")


def whole_pixels(box: np.ndarray) -> Box:
    """`box` rounded, and at least one pixel each way."""
    left, top, right, bottom = (round(value) for value in box.tolist())
    return left, top, max(right, left + 1), max(bottom, top + 1)


def block_from_box(box: np.ndarray, **facts: Any) -> Block:
    pixels = whole_pixels(box)
    return Block(box=pixels, polygon=rectangle(pixels), **facts)


def block_from_nodes(nodes: Nodes, rows: Sequence[int], **facts: Any) -> Block:
    """The rectangular block of the subtrees at `rows`, of which at least one must be shown."""
    locators = [locate(nodes, row) for row in rows if nodes.xpath[row]]
    return block_from_box(union(nodes.extent[list(rows)]), nodes=locators, text=text_of(nodes, rows), **facts)


def region_of(blocks: list[Block], role: str | None = None) -> Region:
    box = whole_pixels(union(np.array([block.box for block in blocks])))
    return Region(role=role, box=box, polygon=rectangle(box), blocks=blocks)


def text_of(nodes: Nodes, rows: Sequence[int]) -> str:
    """The visible text of the subtrees at `rows`, with a line for each block-level box."""
    lines: list[list[str]] = [[]]
    end = nodes.tree.end
    last_end = None
    for root in rows:
        if last_end is not None and root != last_end:
            lines[-1].append(" ")
        last_end = end[root]
        closing: list[int] = []  # where the open block-level boxes end
        spaced: set[int] = set()  # where the open boxes inside a line end
        for row in range(root, last_end):
            if row in spaced:
                lines[-1].append(" ")
            while closing and closing[-1] <= row:
                closing.pop()
                lines.append([])
            tag, display = nodes.tag[row], nodes.display[row]
            if tag == TEXT:
                if nodes.visible[row] or nodes.text[row].isspace():
                    lines[-1].append(nodes.text[row])
            elif tag == "br":
                lines.append([])
            elif display == "table-cell":
                lines[-1].append(" ")
            elif display.startswith("inline-"):
                if nodes.characters[row : end[row]].sum() > 1:  # a lone letter is a drop cap, or animated
                    lines[-1].append(" ")
                    spaced.add(end[row])
            elif not display.startswith(_SAME_LINE) and not tag.startswith("::"):
                closing.append(end[row])
                lines.append([])
        if closing:
            lines.append([])
    return "\n".join(filter(None, (" ".join("".join(line).split()) for line in lines)))
