"""Scoring the decoder's blocks against a sample's truth, with no page and no polygons."""

from typing import NamedTuple

import numpy as np

from ..data.boxes import NOWHERE, areas, centres, union
from ..evaluation.bcubed import distinct_rows, f1, precision
from ..evaluation.matching import match
from ..inference.decode import decode
from ..model.columns import Named
from ..model.declaration import Thresholds
from ..model.targets import TrueBlocks
from ..model.trees.skeleton import Skeleton


class Scores(NamedTuple):
    bcubed: float  # over the leaves, weighted by their size
    block_f1: float
    blocks: np.ndarray  # [B, 2] each block's score, and whether it matches a true one


class Prediction(NamedTuple):
    """The head's output for a validation sample."""

    site: str
    skeleton: Skeleton
    output: Named
    truth: TrueBlocks
    leaves: np.ndarray  # [L, 4] what the page shows: its DOM's leaves if it has any, else its ink's

    def score(self, thresholds: Thresholds) -> Scores:
        groups = decode(self.skeleton, self.output, thresholds)
        boxes = np.array([union(self.skeleton.content[group.members]) for group in groups])
        middle = centres(self.leaves)[:, None]
        holds = ((middle >= boxes[:, :2] - 4) & (middle <= boxes[:, 2:] + 4)).all(2)
        smallest = np.where(holds, areas(boxes), np.inf).argmin(1)
        ours = holds & (smallest[:, None] == np.arange(len(boxes)))
        true = self.truth.owners(self.leaves)[:, None] == np.arange(len(self.truth.box))
        kinds, kind = distinct_rows(np.hstack([ours, true]))
        weight = np.bincount(kind, np.sqrt(areas(self.leaves)) + 1)
        sides = np.hsplit(kinds, [len(boxes)])
        trimmed = [union(self.leaves[held]) if held.any() else NOWHERE for held in ours.T]
        matched = np.isin(np.arange(len(boxes)), [i for i, _ in match(np.array(trimmed), self.truth.content)])
        return Scores(
            f1(precision(sides[0], sides[1], weight), precision(sides[1], sides[0], weight)),
            2 * matched.sum() / (len(boxes) + len(self.truth.box)),
            np.column_stack([[group.score for group in groups], matched]),
        )


def mean_scores(predictions: list[Prediction], thresholds: Thresholds) -> np.ndarray:
    """BCubed and block F1."""
    return np.mean([prediction.score(thresholds)[:2] for prediction in predictions], 0)
