"""The repeated units of blocks."""

from ..data.blocks import block_from_nodes
from ..data.locators import resolve
from ..data.page import Page
from ..data.segmentation import Block, Item


def find_items(page: Page, blocks: list[Block]) -> list[list[Item]]:
    """For each block of cards or comments, the largest group of shown siblings with one tag."""
    return [_siblings(page, block) if block.role in ("cards", "comments") else [] for block in blocks]


def _siblings(page: Page, block: Block) -> list[Item]:
    if (nodes := page.nodes) is None:
        return []
    groups: dict[tuple[int, str], list[int]] = {}
    for root in resolve(nodes, block.nodes):
        for row in range(root, nodes.tree.end[root]):
            if nodes.shown[row] and not nodes.tree.is_leaf[row]:
                groups.setdefault((nodes.parent[row], nodes.tag[row]), []).append(row)
    repeated = (rows for rows in groups.values() if len(rows) > 1)
    rows = max(repeated, key=lambda rows: (nodes.tree.end[rows] - rows).sum(), default=[])
    units = (block_from_nodes(nodes, [row]) for row in rows)
    return [Item(box=unit.box, nodes=unit.nodes, text=unit.text) for unit in units]
