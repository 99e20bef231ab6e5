"""From the node head's output to groups of sibling nodes, one group a block."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.boxes import areas, iou, sizes, union
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES
from ..model.columns import Named
from ..model.declaration import Thresholds
from ..model.maps import sigmoid, softmax
from ..model.outputs import CLASSES, fineness_of
from ..model.trees.skeleton import Skeleton

_SWING = 16.0  # how far the ends of the granularity scale move a logit
_CARD = 160_000  # square CSS pixels; the finest setting leaves a node of this size whole
SPECK = 2500  # square CSS pixels; a wordless group smaller than this is dropped if the head disowns it
_HAIRLINE, _TOUCHING = 8, 32  # CSS pixels
_GROWTH = 1.5  # the most by which a crumb may multiply the area of the block that takes it
_RUNNING = [BLOCK_ROLES.index(role) for role in ("text", "comments")]


@dataclass(frozen=True)
class Group:
    members: list[int]  # nodes of the skeleton; in a DOM, consecutive siblings
    score: float
    classes: dict[str, int]  # the index of its role, importance and region
    is_content: bool


def decode(
    skeleton: Skeleton, output: Named, thresholds: Thresholds, granularity: float = 0.5
) -> list[Group]:
    """Walk down from the root, splitting nodes and cutting between children."""
    logits = _at_granularity(
        skeleton, output, *_with_priors(skeleton, output, thresholds, granularity), granularity
    )
    cut, split = (values.tolist() for values in logits)
    children, weight = skeleton.tree.children, np.sqrt(areas(skeleton.content)) + 1
    regroups = skeleton.kind == "ink" and not _is_version_1(output)
    in_line, groups = (skeleton.in_line & regroups).tolist(), []

    def parts(node: int) -> tuple[list[int], list[float]]:
        """The children and the cuts between them. One that is split and in line gives way to its own."""
        row, cuts, waiting = [], [], children[node][::-1]
        while waiting:
            child = waiting.pop()
            if len(cuts) < len(row):
                cuts.append(cut[child])
            if in_line[child] and split[child] > 0:
                waiting += children[child][::-1]
            else:
                row.append(child)
        return row, cuts

    def add(members: list[int], evidence: list[float]) -> None:
        probability = float(sigmoid(np.array(evidence)).prod().clip(0.001, 0.999))
        score = sigmoid(thresholds.slope * np.log(probability / (1 - probability)) + thresholds.offset)
        classes = {name: int((weight[members] @ output[name][members]).argmax()) for name in CLASSES}
        groups.append(
            Group(members, float(score), classes, bool(weight[members] @ output["keep"][members] > 0))
        )

    # Each entry is a node that stands apart from its siblings, with the logit that it does.
    pending = [(0, np.inf)]
    while pending:
        node, apart = pending.pop()
        if not children[node] or split[node] <= 0:
            add([node], [apart, -split[node] if children[node] else np.inf])
            continue
        row, cuts = parts(node)
        edges = [min(apart, split[node]), *cuts, min(apart, split[node])]
        for i, child in enumerate(row):
            # A child that is surely split overrules weak doubt about the cuts beside it.
            if children[child] and split[child] + min(edges[i], 0) + min(edges[i + 1], 0) > 0:
                edges[i], edges[i + 1] = max(edges[i], 0.1), max(edges[i + 1], 0.1)
        starts = [0, *(i for i in range(1, len(row)) if edges[i] > 0), len(row)]
        if len(starts) == 2:
            add([node], [apart, -split[node]])
            continue
        for start, stop in pairwise(starts):
            if stop - start == 1:
                pending.append((row[start], min(edges[start], edges[stop])))
            else:
                add(row[start:stop], [min(edges[start], edges[stop]), -max(edges[start + 1 : stop])])
    groups.sort(key=lambda group: group.members[0])
    return _without_crumbs(skeleton, groups) if regroups else groups


def _without_crumbs(skeleton: Skeleton, groups: list[Group]) -> list[Group]:
    """A straight cut may part a bullet or a corner from its block. Give each to the block that it touches."""
    boxes = np.array([union(skeleton.content[group.members]) for group in groups])
    hosts = np.flatnonzero([group.is_content for group in groups])
    found = []
    for group, box in zip(groups, boxes, strict=True):
        if not group.is_content and len(hosts):
            gaps = np.maximum(boxes[hosts, :2] - box[2:], box[:2] - boxes[hosts, 2:]).max(1)
            joined = np.hstack([np.minimum(boxes[hosts, :2], box[:2]), np.maximum(boxes[hosts, 2:], box[2:])])
            growth = np.where(gaps <= _TOUCHING, areas(joined) / areas(boxes[hosts]), np.inf)
            if growth.min() < _GROWTH:
                groups[hosts[growth.argmin()]].members.extend(group.members)
                continue
            if areas(box) < SPECK or sizes(box).min() <= _HAIRLINE:
                continue
        found.append(group)
    return found


def _at_granularity(
    skeleton: Skeleton, output: Named, cut: np.ndarray, split: np.ndarray, granularity: float
) -> tuple[np.ndarray, np.ndarray]:
    """The logits, pulled towards whole regions below 0.5 and towards single items above."""
    cut, split = cut.clip(-12, 12), split.clip(-12, 12)
    tree, pull = skeleton.tree, _SWING * (2 * granularity - 1)
    if pull < 0:
        pull *= 0.45 + 0.55 * (pull / _SWING) ** 4  # or the blocks of a region would all join at once
        share = _of_leaves(skeleton, np.eye(len(REGION_ROLES))[output["region"].argmax(1)])
        pure, region = share.max(1) > 0.97, share.argmax(1)
        same = pure & pure[tree.previous] & (region == region[tree.previous])
        return cut + pull * same, split + pull * pure
    if not _is_version_1(output):  # up to 0.75, the head itself cuts finer
        pull = max(2 * pull - _SWING, 0)
    large = areas(skeleton.content) > _CARD
    clear = iou(skeleton.content, skeleton.content[tree.previous]) < 0.02  # not two runs of the same lines
    return cut + pull * (large[tree.parent] & clear), split + pull * large


def _with_priors(
    skeleton: Skeleton, output: Named, thresholds: Thresholds, granularity: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cut and split logits, leaning against cuts in running text."""
    tree = skeleton.tree
    running = _of_leaves(skeleton, softmax(output["role"])[:, _RUNNING])
    both, whole = (running * running[tree.previous]).sum(1), (running**4).sum(1)
    fineness = sigmoid(output["style"]) if _is_version_1(output) else fineness_of(granularity)
    finer = thresholds.finer * fineness * (areas(skeleton.content) > _CARD)
    cut = output["cut"] - thresholds.reluctance - thresholds.cohesion * both + finer[tree.parent] * (1 - both)
    split = output["split"] - thresholds.reluctance - thresholds.cohesion * whole + finer * (1 - whole)
    # A node is split if anything under it is, so it hears the surest of its descendants.
    parts = np.maximum(np.where(tree.is_leaf, -np.inf, split), np.where(tree.previous < 0, -np.inf, cut))
    surest = split.copy()
    np.maximum.at(surest, tree.parent[1:], tree.gather(parts, np.maximum)[1:])
    return cut, split + thresholds.rise * (surest - split)


def _is_version_1(output: Named) -> bool:
    """Those weights guess how fine a page is to be cut, and were not trained to regroup ink."""
    return "style" in output


def _of_leaves(skeleton: Skeleton, values: np.ndarray) -> np.ndarray:
    """The mean of `values` [N, C] over the leaves under each node, weighted by their size."""
    weight = ((np.sqrt(areas(skeleton.content)) + 1) * skeleton.tree.is_leaf)[:, None]
    return skeleton.tree.total(values * weight) / skeleton.tree.total(weight)
