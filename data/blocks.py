"""Making blocks and regions from nodes and boxes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .boxes import union
from .content.lines import write_text
from .content.reader import read
from .locators import locate
from .nodes import Nodes
from .segmentation import Block, Box, Region, rectangle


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
    """The subtrees at `rows` in the `text` format."""
    return write_text(read(nodes, rows)).removesuffix("\n")
