"""Giving each control of a page to one block."""

from bisect import bisect_left

import numpy as np

from ..data.controls.finding import page_controls
from ..data.locators import resolve
from ..data.page import Page
from ..data.segmentation import Block, Control


def find_controls(page: Page, blocks: list[Block]) -> list[list[Control]]:
    """The controls of each block. One that lies in no block goes to the block nearest to it in the DOM."""
    found: list[list[Control]] = [[] for _ in blocks]
    if (nodes := page.nodes) is None:
        return found
    owners = {row: index for index, block in enumerate(blocks) for row in resolve(nodes, block.nodes)}
    if not owners:
        return found
    tree, roots, is_root = nodes.tree, sorted(owners), np.zeros(len(nodes), bool)
    is_root[roots] = True
    inside, beside = tree.nearest(is_root), tree.nearest(tree.total(is_root) > 0)
    for row, control in page_controls(nodes):
        if (root := inside.item(row)) < 0:
            root = roots[max(bisect_left(roots, row) - 1, bisect_left(roots, beside[row]))]
        found[owners[root]].append(control)
    return found
