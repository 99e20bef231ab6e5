"""Where each node lies: on the page, in its parent, and beside the sibling before it."""

import numpy as np

from ...data.boxes import areas, iou, sizes
from ..columns import Named
from ..outputs import OUTWARD, squash
from ..trees.skeleton import Skeleton


def layout_features(skeleton: Skeleton, page: np.ndarray) -> Named:
    """`page` is its width and height in CSS pixels."""
    tree, box, content = skeleton.tree, skeleton.box, skeleton.content
    parent, previous, follows = np.maximum(tree.parent, 0), tree.previous, tree.previous >= 0
    size = sizes(content)
    children = np.bincount(tree.parent[1:], minlength=len(tree))
    leaves = tree.total(tree.is_leaf)
    covered = tree.total(areas(content) * tree.is_leaf)
    gaps = [np.maximum(b[:, :2] - b[previous, 2:], b[previous, :2] - b[:, 2:]) for b in (content, box)]
    gap = squash(np.maximum(gaps[0].max(1), 0)) * follows
    usual = np.bincount(parent, gap, len(tree)) / np.maximum(children - 1, 1)
    greatest = np.zeros(len(tree))
    np.maximum.at(greatest, parent, gap)
    pair = {
        "gaps": squash(np.hstack(gaps)),
        "misalignment": squash(np.abs(content - content[previous])),
        "size_change": squash(np.abs(sizes(box) - sizes(box[previous]))),
        "size_ratio": np.log((size + 4) / (size[previous] + 4)) / 2,
        "gap_among_siblings": np.stack([gap - usual[parent], gap - greatest[parent]], 1),
        "overlap": iou(box, box[previous])[:, None],
    }
    return {
        "place": content / np.tile(page, 2),
        "off_centre": np.abs((content[:, 0] + content[:, 2]) / page[0] - 1),
        "page_margins": squash(np.stack([content[:, 1], page[1] - content[:, 3]], 1)) - 1.5,
        "size": squash(size) - 1,
        "size_in_page": size / page,
        "box_width": sizes(box)[:, 0] / page[0],
        "padding": squash((box - content) * OUTWARD),
        "inset": squash((content[parent] - content) * OUTWARD) / 2,
        "size_in_parent": size / np.maximum(size[parent], 1),
        "children_leaves_depth": np.log1p(np.stack([children, leaves, tree.depth], 1)) / 2,
        "is_leaf": tree.is_leaf,
        "coverage": np.minimum(covered / np.maximum(areas(content), 1), 1.5),
        "leaf_area": squash(covered / leaves) / 2 - 1,
        "inner_gaps": np.stack([usual, greatest], 1),
        "box_area": np.minimum(areas(box) / page.prod(), 1) ** 0.5,
        "page_size": np.tile(np.log(page / [1366, 3000]), (len(tree), 1)),
        "follows": follows,
        **{name: values * follows[:, None] for name, values in pair.items()},
    }
