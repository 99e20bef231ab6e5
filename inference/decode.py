"""From the node head's output to groups of sibling nodes, one group a block."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..data.boxes import areas, iou
from ..model import features
from ..model.maps import sigmoid
from ..model.skeleton import Skeleton

_SWING = 16.0  # how far the ends of the granularity scale move a logit
_CARD = 160_000  # square CSS pixels; the finest setting leaves a node of this size whole


@dataclass(frozen=True)
class Group:
    members: list[int]  # consecutive siblings of the skeleton
    score: float
    verdict: np.ndarray  # [OUTPUTS] the members' mean output


def decode(skeleton: Skeleton, output: np.ndarray, granularity: float = 0.5) -> list[Group]:
    """Walk down from the root, splitting nodes and cutting between children. `output` is [N, OUTPUTS]."""
    cut, split = (logits.tolist() for logits in _at_granularity(skeleton, output, granularity))
    children, weight = skeleton.tree.children, np.sqrt(areas(skeleton.content)) + 1
    groups = []

    def add(members: list[int], evidence: list[float]) -> None:
        share = weight[members] / weight[members].sum()
        groups.append(Group(members, float(sigmoid(np.array(evidence)).prod()), share @ output[members]))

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
    skeleton: Skeleton, output: np.ndarray, granularity: float
) -> tuple[np.ndarray, np.ndarray]:
    """The cut and split logits, pulled towards whole regions below 0.5 and towards single items above."""
    cut, split = output[:, features.CUT].clip(-12, 12), output[:, features.SPLIT].clip(-12, 12)
    tree, pull = skeleton.tree, _SWING * (2 * granularity - 1)
    if pull < 0:
        weight = (np.sqrt(areas(skeleton.content)) + 1) * skeleton.is_leaf
        region = np.eye(output[:, features.REGION].shape[1])[output[:, features.REGION].argmax(1)]
        share = tree.total(region * weight[:, None]) / tree.total(weight)[:, None]
        pure = share.max(1) > 0.97
        return cut + pull * (
            pure & pure[tree.previous] & (share.argmax(1) == share.argmax(1)[tree.previous])
        ), split + pull * pure
    large = areas(skeleton.content) > _CARD
    clear = iou(skeleton.content, skeleton.content[tree.previous]) < 0.02  # not two runs of the same lines
    return cut + pull * (large[tree.parent] & clear), split + pull * large
