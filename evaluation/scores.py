"""Scoring segmentations of one page against its truth."""

from collections.abc import Sequence

import numpy as np
import shapely

from ..data.errors import PagecutError
from ..data.page import Page
from ..data.segmentation import Segmentation
from .bcubed import f1, precision
from .elements import Elements
from .geometry import shapes_of
from .matching import match, trimmed_boxes

# The headline BCubed is the mean F1 of these kinds, with this tolerance in pixels.
HEADLINE = ("pixels", "edges-fine", "nodes", "chars")
TOLERANCE = 2.0


class Scorer:
    """Scores any number of predictions for one page, finding its edges and nodes once.

    `page` should have its DOM even when the prediction came from the bare screenshot. `elements` are the
    kinds to count; by default, those of the headline that the page has. A node may stick out of its block
    by `tolerance` pixels; Kiesel et al. allow none.
    """

    def __init__(
        self,
        page: Page | Elements,
        truth: Segmentation,
        elements: Sequence[str] | None = None,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.page = Elements.of(page)
        self.kinds = list(elements or (kind for kind in HEADLINE if kind in self.page.kinds))
        self.page.require(self.kinds)
        self.truth, self.tolerance = truth, tolerance
        self._shapes = shapes_of(truth)
        if not shapely.area(self._shapes).any():
            raise PagecutError(f"{truth.source}: the truth has no segments to score against")
        self._boxes = trimmed_boxes(truth, self.page.content)

    def score(self, predicted: Segmentation) -> dict[str, float]:
        """The page's scores, by name.

        - Each kind's F1 under its own name, with `<kind>_precision` and `<kind>_recall`. A kind of which
          the truth holds no element (characters, on a page of pictures) is left out.
        - `bcubed`: the mean F1 of the headline kinds, if they were all counted.
        - `block_f1`, `block_precision`, `block_recall`, and the number of blocks `matched`.
        - Of matched pairs that both have one, `roles_right` of `roles_compared`, and so for `importance`.
        """
        self.page.require_size(predicted)
        return self._bcubed(predicted) | self._blocks(predicted)

    def _bcubed(self, predicted: Segmentation) -> dict[str, float]:
        scores: dict[str, float] = {}
        segments = np.concatenate([self._shapes, shapes_of(predicted)])
        for kind, (member, weight) in self.page.groups(segments, self.kinds, self.tolerance):
            true, ours = np.hsplit(member, [len(self._shapes)])
            if weight[true.any(axis=1)].any():
                both = precision(ours, true, weight), precision(true, ours, weight)
                scores |= {kind: f1(*both), f"{kind}_precision": both[0], f"{kind}_recall": both[1]}
        if set(HEADLINE) <= set(self.kinds) and (found := [scores[k] for k in HEADLINE if k in scores]):
            scores["bcubed"] = sum(found) / len(found)
        return scores

    def _blocks(self, predicted: Segmentation) -> dict[str, float]:
        ours, true = predicted.blocks, self.truth.blocks
        pairs = match(trimmed_boxes(predicted, self.page.content), self._boxes)
        both = len(pairs) / max(len(ours), 1), len(pairs) / len(true)
        scores = {"block_f1": f1(*both), "block_precision": both[0], "block_recall": both[1]}
        for name, fact in (("roles", "role"), ("importance", "importance")):
            given = [(getattr(ours[a], fact), getattr(true[b], fact)) for a, b in pairs]
            right = [a == b for a, b in given if a is not None and b is not None]
            scores |= {f"{name}_right": sum(right), f"{name}_compared": len(right)}
        return scores | {"matched": len(pairs)}
