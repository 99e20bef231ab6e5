"""What the classic methods share: the nodes that hold content, and making a result from them."""

from functools import cached_property
from typing import TypeVar

import numpy as np

from ...data.blocks import region_of
from ...data.boxes import NOWHERE
from ...data.leaves import content_nodes
from ...data.nodes import Nodes
from ...data.page import Page
from ...data.segmentation import Block, Region, Segmentation
from ..shapes import carve, reading_order

# The classic methods judge sizes against a desktop window, in CSS pixels, so a long page is cut no coarser.
WINDOW_AREA = 1366 * 768

_Part = TypeVar("_Part", Block, Region)


class ShownNodes:
    """A page's nodes without those that show nothing."""

    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self.is_leaf = content_nodes(nodes)  # [N] text, pictures and controls
        self.holds = nodes.tree.total(self.is_leaf) > 0  # [N] those and their ancestors

    def children(self, row: int) -> list[int]:
        if self.is_leaf[row]:
            return []
        return [child for child in self.nodes.tree.children[row] if self.holds[child]]

    @cached_property
    def box(self) -> np.ndarray:
        """[N, 4] around each node's content, without its padding."""
        return self.nodes.tree.bounds(np.where(self.is_leaf[:, None], self.nodes.box, NOWHERE))

    @cached_property
    def is_inline(self) -> np.ndarray:
        """[N] whether a node runs on in a line of text, with no block-level content inside."""
        breaks = np.array([not display.startswith(("inline", "contents")) for display in self.nodes.display])
        return self.nodes.tree.total(breaks & self.holds & self.nodes.visible) == 0

    def runs(self, row: int) -> list[list[int]]:
        """The children: each block-level one alone, and neighbouring inline ones together."""
        runs: list[list[int]] = []
        for child in self.children(row):
            if runs and self.is_inline[child] and self.is_inline[runs[-1][-1]]:
                runs[-1].append(child)
            else:
                runs.append([child])
        return runs


def subtrees_of(nodes: Nodes, groups: list[list[int]]) -> list[list[int]]:
    """For each group of rows, the fewest subtrees that hold it and no row of another group."""
    count, owner = len(groups), np.full(len(nodes), -1)
    for index, rows in enumerate(groups):
        owner[rows] = index
    highest = nodes.tree.gather(owner, np.maximum)
    lowest = nodes.tree.gather(np.where(owner < 0, count, owner), np.minimum)
    pure = lowest == highest
    subtrees: list[list[int]] = [[] for _ in groups]
    for row in np.flatnonzero(pure & ~np.append(pure, False)[nodes.parent]).tolist():
        subtrees[lowest[row]].append(row)
    return subtrees


def assemble(page: Page, groups: list[list[Block]]) -> Segmentation:
    """A region for each group of blocks, with overlaps carved away and both levels in reading order."""
    nodes = page.nodes
    rtl = nodes is not None and 2 * nodes.characters[nodes.rtl].sum() > nodes.characters.sum()

    def in_order(parts: list[_Part]) -> list[_Part]:
        return [parts[index] for index in reading_order(np.array([part.box for part in parts]), bool(rtl))]

    kept = set(map(id, carve([block for group in groups for block in group])))
    groups = [[block for block in group if id(block) in kept] for group in groups]
    return Segmentation.of(page, in_order([region_of(in_order(group)) for group in groups if group]))
