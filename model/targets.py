"""What the networks should say of a labelled page."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from ..data.boxes import areas, centres, intersection, union
from ..data.leaves import content_nodes
from ..data.locators import resolve
from ..data.page import Page
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES, Segmentation
from .maps import REACH
from .outputs import OUTWARD, squash
from .trees.skeleton import Skeleton

UNKNOWN = -1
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


def dense_targets(truth: TrueBlocks, rows: int, columns: int, page: np.ndarray) -> dict[str, np.ndarray]:
    """Targets for a window of `rows` x `columns` cells. `truth` and the `page`'s box are in those cells."""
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
    return {
        "joined": joined,
        "joined_weight": known * (0.4 + 2 * border + weight),
        "sides": np.log1p(sides.clip(0, REACH)),
        "classes": classes,
        "weight": weight,
    }


def node_targets(skeleton: Skeleton, owner: np.ndarray, truth: TrueBlocks) -> dict[str, np.ndarray]:
    """Targets for the node head, given the true block of each leaf in `owner` [N]."""
    tree, leaf = skeleton.tree, skeleton.tree.is_leaf
    labelled = leaf & (owner != UNKNOWN)
    lowest = tree.gather(np.where(labelled, owner, len(truth.box)), np.minimum)
    block = tree.gather(np.where(labelled, owner, UNKNOWN), np.maximum)
    known = block != UNKNOWN
    # A stray icon in no block does not split its neighbours' block, but a larger unlabelled part does.
    mass = np.sqrt(areas(skeleton.content)) * leaf
    stray = tree.total(mass * ~labelled) > 0.3 * tree.total(mass)
    split = known & ((lowest != block) | stray)
    decides = np.append(split, True)[tree.parent]  # the decoder only asks about children of split nodes
    before, follows = tree.previous, tree.previous >= 0
    cut = split | split[before] | (block != block[before])
    inside = known & ~split
    # The outermost nodes of a block share one unit of weight; what lies deeper only guides.
    outermost = inside & decides
    members = np.bincount(block[outermost], minlength=len(truth.box) + 1)[block]
    share = np.where(outermost, 1 / np.sqrt(np.maximum(members, 1)), 0.04) * inside
    # A wrong cut costs more between large nodes.
    size = np.sqrt(areas(skeleton.content)).clip(50, 800) / 150
    stakes = np.sqrt(np.minimum(size, size[before]))

    reach = np.full((len(truth.box) + 1, 4), -np.inf)
    np.maximum.at(reach, block[outermost], skeleton.content[outermost] * OUTWARD)
    at_edge = outermost[:, None] & (skeleton.content * OUTWARD >= reach[block] - 8)
    padding = (np.vstack([truth.box, np.zeros(4)])[block] - skeleton.content) * OUTWARD
    targets = {
        "cut": cut,
        "cut_weight": (follows & (known | known[before])) * np.where(decides, 1, 0.15) * stakes,
        "split": split,
        "split_weight": (known & ~leaf) * np.where(decides, 1, 0.2) * np.sqrt(size),
        "keep": known,
        "keep_weight": np.where(decides, 1, 0.1) * ~split,
        "padding": squash(padding.clip(-8)),
        "padding_weight": at_edge * share[:, None],
        "weight": share * size**0.3,
        "style": np.full(len(tree), (truth.classes[:, 0] == UNKNOWN).all()),
        "style_weight": tree.parent < 0,
    }
    classes = np.vstack([truth.classes, [UNKNOWN] * 3])[np.where(inside, block, UNKNOWN)]
    return {
        "classes": classes.astype(np.int64),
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
