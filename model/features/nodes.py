"""What the node head reads and writes for each node of a skeleton. Nothing here needs torch."""

import cv2
import numpy as np

from ...data.boxes import areas, intersection, iou, sizes
from ...data.channels import EDGE_LEVELS, SHRINK, View
from ...data.segmentation import BLOCK_ROLES, REGION_ROLES
from ...data.tree import Tree
from .. import maps
from ..trees.skeleton import Skeleton
from .cues import CUE_FEATURES, cue_features
from .markup import MARKUP_FEATURES
from .subject import SUBJECT_FEATURES, subject_features

# The columns of the features.
LAYOUT = slice(0, 49)
PIXELS = slice(LAYOUT.stop, LAYOUT.stop + 13)
POOLED = slice(PIXELS.stop, PIXELS.stop + maps.MAPS + 14)
MARKUP = slice(POOLED.stop, POOLED.stop + MARKUP_FEATURES + SUBJECT_FEATURES)
CUES = slice(MARKUP.stop, MARKUP.stop + CUE_FEATURES)
FEATURES = CUES.stop + 1  # the last says whether the skeleton is a DOM
TOKEN_SLOTS = 20

# The columns of the output. All are logits but PADDING.
CUT = 0  # a block ends between this node and the sibling before it
SPLIT = 1  # the node holds parts of more than one block
KEEP = 2  # the node is in some block
PADDING = slice(3, 7)  # `squash` of how far its block reaches past its content: left, top, right, bottom
ROLE = slice(7, 7 + len(BLOCK_ROLES))
IMPORTANCE = slice(ROLE.stop, ROLE.stop + 3)
REGION = slice(IMPORTANCE.stop, IMPORTANCE.stop + len(REGION_ROLES))
STYLE = REGION.stop  # the page is like those whose labels have no roles, and are often cut finer
OUTPUTS = STYLE + 1

OUTWARD = np.array([-1, -1, 1, 1], np.float32)


def squash(pixels: np.ndarray) -> np.ndarray:
    """A signed distance on a scale where 10 px is about 0.5 and 1,000 px about 3."""
    return np.arcsinh(pixels / 8) / 2


def unsquash(values: np.ndarray) -> np.ndarray:
    return np.sinh(values * 2) * 8


def node_features(
    skeleton: Skeleton, view: View, chances: np.ndarray, markup: tuple[np.ndarray, np.ndarray] | None = None
) -> np.ndarray:
    """[N, FEATURES] float32. A DOM has `markup`: its `markup_features` and `markup_tokens`."""
    features = np.zeros((len(skeleton), FEATURES), np.float32)
    features[:, LAYOUT] = _layout(skeleton, np.array(view.edges.shape[::-1]) * SHRINK)
    features[:, PIXELS] = _pixels(skeleton, view)
    features[:, POOLED] = _pooled(skeleton, chances)
    if markup:
        features[:, MARKUP] = np.hstack([markup[0], subject_features(skeleton.tree, markup[0])])
        features[:, CUES] = cue_features(skeleton.tree, *markup)
        features[:, -1] = 1
    return features


def token_slots(tokens: np.ndarray, vocabulary: np.ndarray, count: int) -> np.ndarray:
    """[count, TOKEN_SLOTS] places in the sorted `vocabulary`, from 1, of each node's tokens; 0 for none."""
    nodes, hashes = tokens[np.isin(tokens[:, 1], vocabulary)].astype(np.int64).T
    slot = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
    fits = slot < TOKEN_SLOTS
    slots = np.zeros((count, TOKEN_SLOTS), np.int64)
    slots[nodes[fits], slot[fits]] = np.searchsorted(vocabulary, hashes[fits]) + 1
    return slots


def links(tree: Tree) -> np.ndarray:
    """[N, 8] each node's parent, siblings before and after, first and last child, first leaf, root and end.

    A missing relative is -1.
    """
    rows = np.arange(len(tree))
    following, last = np.full(len(tree) + 1, -1), np.full(len(tree) + 1, -1)
    following[tree.previous] = rows
    np.maximum.at(last, tree.parent, rows)
    first = np.where(tree.is_leaf, -1, rows + 1)
    leaf = tree.first_leaf  # often a heading
    return np.stack(
        [tree.parent, tree.previous, following[:-1], first, last[:-1], leaf, rows * 0, tree.end], 1
    )


def _layout(skeleton: Skeleton, page: np.ndarray) -> np.ndarray:
    tree, box, content = skeleton.tree, skeleton.box, skeleton.content
    parent, previous, follows = np.maximum(tree.parent, 0), tree.previous, (tree.previous >= 0)[:, None]
    size = sizes(content)
    children = np.bincount(tree.parent[1:], minlength=len(tree))
    leaves = tree.total(skeleton.is_leaf)
    covered = tree.total(areas(content) * skeleton.is_leaf)
    gaps = [np.maximum(b[:, :2] - b[previous, 2:], b[previous, :2] - b[:, 2:]) for b in (content, box)]
    widest = squash(np.maximum(gaps[0].max(1), 0)) * follows[:, 0]
    usual = np.bincount(parent, widest, len(tree)) / np.maximum(children - 1, 1)
    greatest = np.zeros(len(tree))
    np.maximum.at(greatest, parent, widest)
    pair = [
        *map(squash, gaps),
        squash(np.abs(content - content[previous])),
        squash(np.abs(sizes(box) - sizes(box[previous]))),
        np.log((size + 4) / (size[previous] + 4)) / 2,
        widest - usual[parent],
        widest - greatest[parent],
        iou(box, box[previous]),
    ]
    columns = [
        content / np.tile(page, 2),
        np.abs((content[:, 0] + content[:, 2]) / page[0] - 1),
        squash(np.stack([content[:, 1], page[1] - content[:, 3]], 1)) - 1.5,
        squash(size) - 1,
        size / page,
        sizes(box)[:, 0] / page[0],
        squash((box - content) * OUTWARD),
        squash((content[parent] - content) * OUTWARD) / 2,
        size / np.maximum(size[parent], 1),
        np.log1p(np.stack([children, leaves, tree.depth], 1)) / 2,
        skeleton.is_leaf,
        np.minimum(covered / np.maximum(areas(content), 1), 1.5),
        squash(covered / leaves) / 2 - 1,
        usual,
        greatest,
        np.minimum(areas(box) / page.prod(), 1) ** 0.5,
        np.tile(np.log(page / [1366, 3000]), (len(tree), 1)),
        follows,
        np.column_stack(pair) * follows,
    ]
    return np.column_stack(columns)


def _pixels(skeleton: Skeleton, view: View) -> np.ndarray:
    """Colours and edges in each node, around it, and in the gap before it."""
    content, tree = skeleton.content, skeleton.tree
    levels = [(view.edges > level).view(np.uint8) for level in range(EDGE_LEVELS)]
    colour, edges = _Means(view.image, SHRINK), _Means(np.dstack(levels), SHRINK)
    tone = colour(content) / 255
    around = np.median([colour(_strip(content, side, 8)) for side in range(4)], 0) / 255
    gap, stacked = _gap(skeleton)
    depth = np.where(stacked, *sizes(gap).T[::-1])
    changes = [
        np.minimum(4 * np.abs(around - around[other]).sum(1), 1) for other in (tree.previous, tree.parent)
    ]
    between = np.column_stack([stacked, np.log1p(edges(gap) * depth[:, None] / SHRINK), changes[0]])
    looks = [
        edges(content),
        tone.mean(1),
        np.ptp(tone, axis=1) * 2,
        around.mean(1),
        np.ptp(around, axis=1) * 2,
    ]
    return np.column_stack([*looks, changes[1] * (tree.parent >= 0), between * (tree.previous >= 0)[:, None]])


def _pooled(skeleton: Skeleton, chances: np.ndarray) -> np.ndarray:
    """The dense maps, averaged over each node, along its sides, and across the gap before it."""
    content, previous, rows = skeleton.content, skeleton.tree.previous, np.arange(len(skeleton))
    # The maps are only trained where there is something to see.
    weight = chances[..., maps.CONTENT].max(2, keepdims=True) + 0.02
    weighted = _Means(np.concatenate([chances * weight, weight], 2), maps.CELL)
    joined = _Means(np.concatenate([chances[..., maps.JOINED], chances[..., maps.JOINED] ** 3], 2), maps.CELL)

    def mean(boxes: np.ndarray) -> np.ndarray:
        means = weighted(boxes)
        return means[:, :-1] / means[:, -1:]

    inside = mean(content)
    inside[:, maps.SIDES] /= 2
    reaches = [mean(_strip(content, side, -4))[:, maps.SIDES.start + side] / 2 for side in range(4)]
    margins = [joined(_strip(content, side, 8))[:, side % 2] for side in range(4)]

    gap, stacked = _gap(skeleton)
    crossings = []
    for share in (0.2, 0.5, 0.8):
        line = gap.copy()
        line[rows, stacked] = line[rows, stacked + 2] = gap[rows, stacked] + share * sizes(gap)[rows, stacked]
        crossings.append(joined(line)[rows[:, None], np.column_stack([stacked, stacked + 2])])
    crossed, change = np.min(crossings, 0), np.abs(inside - inside[previous])
    between = [crossed, np.log1p(crossed[:, 1] * sizes(gap)[rows, 1 - stacked] / maps.CELL)]
    between += [change[:, part].sum(1) / 2 for part in (maps.ROLE, maps.IMPORTANCE, maps.REGION)]
    return np.column_stack([inside, *reaches, *margins, np.column_stack(between) * (previous >= 0)[:, None]])


def _strip(boxes: np.ndarray, side: int, distance: int) -> np.ndarray:
    """The line that runs along one side of each box, `distance` outside it."""
    strip = boxes.copy()
    strip[:, side] = strip[:, side - 2] = boxes[:, side] + OUTWARD[side] * distance
    return strip


def _gap(skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """The box between each node and the sibling before it, and 1 where one lies above the other."""
    # The intersection of two boxes is inside out along the axis that parts them.
    start, stop = np.split(intersection(skeleton.content, skeleton.content[skeleton.tree.previous]), 2, 1)
    return np.hstack([np.minimum(start, stop), np.maximum(start, stop)]), (start - stop).argmax(1)


class _Means:
    """Means of a [rows, columns, C] grid over boxes in CSS pixels. A box covers at least one grid cell."""

    def __init__(self, grid: np.ndarray, cell: int) -> None:
        self.table = cv2.integral(grid, sdepth=cv2.CV_64F)
        self.cell, self.limit = cell, np.array(grid.shape[1::-1])

    def __call__(self, boxes: np.ndarray) -> np.ndarray:
        middle = (boxes[:, :2] + boxes[:, 2:]) / 2 // self.cell
        start = np.minimum(np.rint(boxes[:, :2] / self.cell), middle).clip(0, self.limit - 1).astype(int)
        stop = np.rint(boxes[:, 2:] / self.cell).clip(start + 1, self.limit).astype(int)
        (left, top), (right, bottom), table = start.T, stop.T, self.table
        total = table[bottom, right] - table[top, right] - table[bottom, left] + table[top, left]
        return total / (stop - start).prod(1, keepdims=True)
