"""What the networks should say of a labelled page."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ..data.boxes import areas, centres, intersection, sizes, union
from ..data.leaves import content_nodes
from ..data.locators import resolve
from ..data.page import Page
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES, Segmentation
from .columns import Named
from .maps import REACH
from .outputs import OUTWARD, squash
from .trees.skeleton import Skeleton

UNKNOWN = -1
_CRUMB = 0.25  # the share of a block's ink below which a piece of it is a crumb
_OVERLAY = REGION_ROLES.index("overlay")


@dataclass(frozen=True)
class TrueBlocks:
    """A page's true blocks as arrays, in CSS pixels."""

    box: np.ndarray  # [B, 4] as labelled
    content: np.ndarray  # [B, 4] trimmed to what the block shows
    classes: np.ndarray  # [B, 3] index of the role, importance and region role, or UNKNOWN
    unlabelled: np.ndarray  # [U, 4] content that is in no block

    @classmethod
    def of(cls, page: Page, truth: Segmentation) -> tuple[Self, np.ndarray]:
        """The truth, and the block of each DOM node (UNKNOWN for none)."""
        box = np.array([block.box for block in truth.blocks], np.float32).reshape(-1, 4)
        classes = [
            (
                _index(BLOCK_ROLES, block.role),
                _index((1, 2, 3), block.importance),
                _index(REGION_ROLES, region.role),
            )
            for region in truth.regions
            for block in region.blocks
        ]
        content, unlabelled, owner = box.copy(), np.zeros((0, 4), np.float32), np.zeros(0, np.int64)
        if (nodes := page.nodes) is not None:
            shows = content_nodes(nodes)
            owner = np.full(len(nodes), UNKNOWN)
            for index in np.argsort(-areas(box)):  # where blocks nest, the smaller wins
                if locators := truth.blocks[index].nodes:
                    for row in resolve(nodes, locators):
                        owner[row : nodes.tree.end[row]] = index
                else:
                    owner[_holds(box[index], centres(nodes.box)) & nodes.visible] = index
            for index in np.unique(owner[shows & (owner != UNKNOWN)]):
                content[index] = intersection(box[index], union(nodes.box[shows & (owner == index)]))
            unlabelled = nodes.box[shows & (owner == UNKNOWN)]
        scale = page.scale
        return cls(box / scale, content / scale, np.array(classes).reshape(-1, 3), unlabelled / scale), owner

    @property
    def painting_order(self) -> np.ndarray:
        """Large blocks first and overlays last, so that what is seen ends on top."""
        return np.lexsort((-areas(self.content), self.classes[:, 2] == _OVERLAY))

    def owners(self, boxes: np.ndarray) -> np.ndarray:
        """[N] the block seen at the centre of each of `boxes`, or UNKNOWN."""
        owner, middle = np.full(len(boxes), UNKNOWN), centres(boxes)
        margin = np.array([-4, -4, 4, 4])
        for outline in (self.box, self.content + margin):
            for index in self.painting_order:
                owner[_holds(outline[index], middle)] = index
        return owner

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> Self:
        """This truth with `move` applied to each array of boxes."""
        return replace(self, box=move(self.box), content=move(self.content), unlabelled=move(self.unlabelled))

    def within(self, box: np.ndarray) -> Self:
        """The blocks that show inside `box`, cut to it."""
        cut = self.moved(lambda boxes: intersection(boxes, box))
        shows = (sizes(cut.content) >= 3).all(1)
        unlabelled = cut.unlabelled[areas(cut.unlabelled) > 0]
        return type(self)(cut.box[shows], cut.content[shows], cut.classes[shows], unlabelled)


def dense_targets(truth: TrueBlocks, rows: int, columns: int, page: np.ndarray, picture: np.ndarray) -> Named:
    """Targets for `rows` x `columns` cells. `truth`, `page` and `picture` are boxes in cells."""
    xs, ys = np.arange(columns, dtype=np.float32) + 0.5, np.arange(rows, dtype=np.float32) + 0.5
    joined = np.zeros((2, rows, columns), np.float32)
    sides = np.zeros((4, rows, columns), np.float32)
    classes = np.full((3, rows, columns), UNKNOWN)
    weight = np.zeros((rows, columns), np.float32)
    known = np.zeros((rows, columns), np.float32)
    known[_cells(page)] = 1
    for box in truth.unlabelled:
        known[_cells(box, 1.5, 1.5)] = 0
    for index in truth.painting_order:
        box = truth.content[index]
        y, x = cells = _cells(box, 0.3, 0.3)
        around = _cells(box, 0.6, 0.6)
        known[around] = 1
        # Half a cell is taken off each end, so that even blocks that touch have a gap of one cell.
        joined[:, *around] = 0
        joined[0, *_cells(box, -0.5, 0.3)] = joined[1, *_cells(box, 0.3, -0.5)] = 1
        sides[0, y, x], sides[2, y, x] = xs[x] - box[0], box[2] - xs[x]
        sides[1, y, x], sides[3, y, x] = ys[y, None] - box[1], box[3] - ys[y, None]
        classes[:, y, x] = truth.classes[index, :, None, None]
        weight[cells] = (100 / max(float(areas(box)), 8)) ** 0.6  # small blocks count as much as large ones
    ring = np.ones((3, 3), np.uint8)
    border = np.stack([cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, ring) for plane in joined])
    grid = np.stack(np.broadcast_arrays(xs - 0.5, ys[:, None] - 0.5, xs + 0.5, ys[:, None] + 0.5), 2)
    on_page, pictured = (areas(intersection(grid, box))[None] for box in (page, picture))
    return {
        "frame": (1 - on_page / np.maximum(pictured, 1e-6)).clip(0, 1),
        "frame_weight": pictured,
        "joined": joined,
        "joined_weight": known * (0.4 + 2 * border + weight),
        "sides": np.log1p(sides.clip(0, REACH)),
        "classes": classes,
        "weight": weight,
    }


def node_targets(skeleton: Skeleton, owner: np.ndarray, truth: TrueBlocks) -> dict[str, np.ndarray]:
    """Targets for the node head, given the true block of each leaf in `owner` [N]."""
    tree, leaf = skeleton.tree, skeleton.tree.is_leaf
    mass = np.sqrt(areas(skeleton.content)) * leaf
    held = tree.total((owner[:, None] == np.arange(len(truth.box))) * mass[:, None])  # [N, B]
    present, whole = held > 1e-6, tree.total(mass)
    if skeleton.kind == "ink":  # a cut leaves crumbs of one block with the next, which split nothing
        present &= (held >= _CRUMB * np.minimum(held[0], whole[:, None])) | (
            held == held.max(1, keepdims=True)
        )
    known = present.sum(1) > 0
    block = np.where(known, held.argmax(1), UNKNOWN)
    # A stray icon in no block does not split its neighbours' block, but a larger unlabelled part does.
    split = known & ((present.sum(1) > 1) | (whole - held.sum(1) > 0.3 * whole))
    decides = np.append(split, True)[tree.parent]  # the decoder only asks about children of split nodes
    # Blocks are runs in the tree that is left when each split node that is in line gives way to its children.
    stays = ~(skeleton.in_line & split & decides)
    flat, rows = tree.select(stays), np.flatnonzero(stays)
    place = np.searchsorted(rows, np.arange(len(tree)))  # in `flat`, of each node or its first part
    ours, theirs = rows[place], rows[flat.previous[place]]
    before, follows = tree.previous, tree.previous >= 0
    cut = split[ours] | split[theirs] | (block[ours] != block[theirs])
    inside = known & ~split
    # The outermost nodes of a block share one unit of weight; what lies deeper only guides.
    outermost = inside & decides
    members = np.bincount(block[outermost], minlength=len(truth.box) + 1)[block]
    share = np.where(outermost, 1 / np.sqrt(np.maximum(members, 1)), 0.04) * inside
    keep = known
    if skeleton.kind == "ink":  # and where crumbs stand by themselves, they are no block
        run, order = np.zeros(len(flat), int), np.argsort(flat.parent, kind="stable")
        run[order] = np.cumsum((cut[rows] | (flat.previous < 0))[order])
        crumbs = outermost & (np.bincount(run, whole[rows])[run[place]] < _CRUMB * held[0, block])
        keep = known & ~tree.spread(crumbs, np.logical_or)
    # A wrong cut costs more between large nodes.
    size = np.sqrt(areas(skeleton.content)).clip(50, 800) / 150
    stakes = np.sqrt(np.minimum(size, size[before]))

    reach = np.full((len(truth.box) + 1, 4), -np.inf)
    np.maximum.at(reach, block[outermost], skeleton.content[outermost] * OUTWARD)
    at_edge = outermost[:, None] & (skeleton.content * OUTWARD >= reach[block] - 8)
    if skeleton.kind == "ink":
        at_edge |= outermost[:, None] & skeleton.across
    padding = (np.vstack([truth.box, np.zeros(4)])[block] - skeleton.content) * OUTWARD
    targets = {
        "cut": cut,
        "cut_weight": (follows & (known | known[before])) * np.where(decides, 1, 0.15) * stakes,
        "split": split,
        "split_weight": (known & ~leaf) * np.where(decides, 1, 0.2) * np.sqrt(size),
        "keep": keep,
        "keep_weight": np.where(decides, 1, 0.1) * ~split,
        "padding": squash(padding.clip(-8)),
        "padding_weight": at_edge * (share * size**0.5)[:, None] * (skeleton.kind == "dom"),
        "anchor_weight": at_edge * (share * size**0.5)[:, None] * (skeleton.kind == "ink"),
        "weight": share * size**0.3,
    }
    classes = np.vstack([truth.classes, [UNKNOWN] * 3])[np.where(inside, block, UNKNOWN)]
    return {
        "classes": classes.astype(np.int8),
        **{name: v.astype(np.float32) for name, v in targets.items()},
    }


def _cells(box: np.ndarray, grow_x: float = 0, grow_y: float = 0) -> tuple[slice, slice]:
    """The rows and columns of the cells whose centres lie in the grown box."""
    grown = box + np.array([-grow_x, -grow_y, grow_x, grow_y])
    left, top, right, bottom = np.ceil(grown - 0.5).clip(0).astype(int).tolist()
    return slice(top, bottom), slice(left, right)


def _holds(box: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.logical_and.reduce((points >= box[:2]) & (points <= box[2:]), 1)


def _index(names: tuple[object, ...], name: object) -> int:
    return names.index(name) if name in names else UNKNOWN
