"""From the node head's output to groups of sibling nodes, one group a block."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.boxes import areas, iou
from ..data.segmentation import BLOCK_ROLES, REGION_ROLES
from ..model.columns import Named
from ..model.declaration import Thresholds
from ..model.maps import sigmoid, softmax
from ..model.outputs import CLASSES
from ..model.trees.skeleton import Skeleton

_SWING = 16.0  # how far the ends of the granularity scale move a logit
_CARD = 160_000  # square CSS pixels; the finest setting leaves a node of this size whole
_RUNNING = [BLOCK_ROLES.index(role) for role in ("text", "comments")]


@dataclass(frozen=True)
class Group:
    members: list[int]  # consecutive siblings of the skeleton
    score: float
    classes: dict[str, int]  # the index of its role, importance and region
    is_content: bool


def decode(
    skeleton: Skeleton, output: Named, thresholds: Thresholds, granularity: float = 0.5
) -> list[Group]:
    """Walk down from the root, splitting nodes and cutting between children."""
    logits = _at_granularity(skeleton, output, *_with_priors(skeleton, output, thresholds), granularity)
    cut, split = (values.tolist() for values in logits)
    children, weight = skeleton.tree.children, np.sqrt(areas(skeleton.content)) + 1
    groups = []

    def add(members: list[int], evidence: list[float]) -> None:
        probability = float(sigmoid(np.array(evidence)).prod().clip(0.001, 0.999))
        score = sigmoid(thresholds.slope * np.log(probability / (1 - probability)) + thresholds.offset)
        classes = {name: int((weight[members] @ output[name][members]).argmax()) for name in CLASSES}
        groups.append(Group(members, float(score), classes, weight[members] @ output["keep"][members] > 0))

    # Each entry is a node that stands apart from its siblings, with the logit that it does.
    pending = [(0, np.inf)]
    while pending:
        node, apart = pending.pop()
        if not children[node] or split[node] <= 0:
            add([node], [apart, -split[node] if children[node] else np.inf])
            continue
        row = children[node]
        edges = [min(apart, split[node]), *(cut[child] for child in row[1:]), min(apart, split[node])]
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
    return sorted(groups, key=lambda group: group.members[0])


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
    large = areas(skeleton.content) > _CARD
    clear = iou(skeleton.content, skeleton.content[tree.previous]) < 0.02  # not two runs of the same lines
    return cut + pull * (large[tree.parent] & clear), split + pull * large


def _with_priors(skeleton: Skeleton, output: Named, thresholds: Thresholds) -> tuple[np.ndarray, np.ndarray]:
    """The cut and split logits, leaning against cuts in running text."""
    tree = skeleton.tree
    running = _of_leaves(skeleton, softmax(output["role"])[:, _RUNNING])
    both, whole = (running * running[tree.previous]).sum(1), (running**4).sum(1)
    finer = thresholds.finer * sigmoid(output["style"]) * (areas(skeleton.content) > _CARD)
    cut = output["cut"] - thresholds.reluctance - thresholds.cohesion * both + finer[tree.parent] * (1 - both)
    split = output["split"] - thresholds.reluctance - thresholds.cohesion * whole + finer * (1 - whole)
    # A node is split if anything under it is, so it hears the surest of its descendants.
    parts = np.maximum(np.where(tree.is_leaf, -np.inf, split), np.where(tree.previous < 0, -np.inf, cut))
    surest = split.copy()
    np.maximum.at(surest, tree.parent[1:], tree.gather(parts, np.maximum)[1:])
    return cut, split + thresholds.rise * (surest - split)


def _of_leaves(skeleton: Skeleton, values: np.ndarray) -> np.ndarray:
    """The mean of `values` [N, C] over the leaves under each node, weighted by their size."""
    weight = ((np.sqrt(areas(skeleton.content)) + 1) * skeleton.tree.is_leaf)[:, None]
    return skeleton.tree.total(values * weight) / skeleton.tree.total(weight)
