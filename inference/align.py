"""From decoded groups to blocks and regions, in the page's own pixels and DOM nodes."""

from typing import TypeVar

import numpy as np

from ..data.blocks import block_from_box, block_from_nodes, region_of
from ..data.boxes import areas, intersection, iou, union
from ..data.nodes import TEXT, Nodes
from ..data.overlays import overlaid
from ..data.page import Page
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES, Block, Box, Region
from ..model.outputs import OUTWARD
from ..model.trees.skeleton import DomSkeleton, Skeleton
from .decode import SPECK, Group
from .shapes import carve, reading_order

Part = TypeVar("Part", Block, Region)


def align(
    page: Page, skeleton: Skeleton, groups: list[Group], boxes: np.ndarray, viewport: Box
) -> list[Region]:
    """The regions of the page, each with its blocks, in reading order.

    `boxes` are where the groups are expected to lie, in CSS pixels of the `viewport`.
    """
    content = np.array([union(skeleton.content[group.members]) for group in groups])
    expected = intersection(boxes * page.scale + viewport[:2] * 2, np.array(viewport))
    placed, above = [], np.zeros(len(skeleton), bool)
    if isinstance(skeleton, DomSkeleton) and page.nodes is not None:
        above = overlaid(page.nodes)[skeleton.inner]  # the labelled pages hold too few dialogs to learn from
    for group, box, size in zip(groups, expected, areas(content), strict=True):
        facts = {
            "role": BLOCK_ROLES[group.classes["role"]],
            "importance": group.classes["importance"] + 1,
            "score": round(group.score, 3),
        }
        if isinstance(skeleton, DomSkeleton) and page.nodes is not None:
            rows = _rows(page.nodes, skeleton, group.members, box)
            block = block_from_nodes(page.nodes, rows, **facts)
            has_words = any(page.nodes.characters[row : page.nodes.tree.end[row]].any() for row in rows)
        else:
            block, has_words = block_from_box(box, **facts), False
        if has_words or size > SPECK or group.is_content:
            region = REGION_ROLES[group.classes["region"]]
            placed.append(("overlay" if above[group.members].all() else region, block))
    nodes = page.nodes
    return _regions(
        placed, nodes is not None and 2 * nodes.characters[nodes.rtl].sum() > nodes.characters.sum()
    )


def _rows(nodes: Nodes, skeleton: DomSkeleton, members: list[int], expected: np.ndarray) -> list[int]:
    """The DOM nodes of a group. Of a lone member's wrappers, the one that fits the `expected` box best."""
    if len(members) > 1:
        return skeleton.outer[members].tolist()
    chain = [int(skeleton.inner[members[0]])]
    while chain[-1] != skeleton.outer[members[0]]:
        chain.append(int(nodes.parent[chain[-1]]))
    chain = [row for row in chain[::-1] if nodes.xpath[row] and nodes.tag[row] != TEXT] or chain[-1:]
    return [chain[iou(nodes.extent[chain], expected).argmax()]]


def _regions(placed: list[tuple[str, Block]], rtl: bool) -> list[Region]:
    """One region a role, but one sidebar for each side of the page, and one for each separate overlay."""
    layers = ([block for role, block in placed if (role == "overlay") == above] for above in (False, True))
    kept = {id(block) for layer in layers for block in carve(layer)}
    regions: dict[str, list[Region]] = {}
    for role in REGION_ROLES:
        blocks = [block for kind, block in placed if kind == role and id(block) in kept]
        parts = [blocks] if blocks else []
        if role in ("sidebar", "overlay"):
            parts = _clusters(blocks, np.array([0, np.inf if role == "sidebar" else 24] * 2))
        regions[role] = [region_of(_in_order(part, rtl), role) for part in parts]
    middle = _in_order(regions["main"] + regions["sidebar"], rtl)
    return regions["header"] + middle + regions["footer"] + _in_order(regions["overlay"], rtl)


def _clusters(blocks: list[Block], reach: np.ndarray) -> list[list[Block]]:
    """Group the blocks that come within `reach` of one another."""
    clusters: list[tuple[np.ndarray, list[Block]]] = []
    for block in blocks:
        box, members = np.array(block.box, np.float64), [block]
        grown, apart = box + reach * OUTWARD, []
        for other, others in clusters:
            if areas(intersection(grown, other)):
                box, members = union(np.stack([box, other])), others + members
            else:
                apart.append((other, others))
        clusters = [*apart, (box, members)]
    return [members for _, members in clusters]


def _in_order(parts: list[Part], rtl: bool) -> list[Part]:
    return [parts[i] for i in reading_order(np.array([part.box for part in parts]), rtl)]
