"""How far several segmentations of one page agree."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from ..data.errors import PagecutError
from ..data.page import Page
from ..data.segmentation import Segmentation
from .bcubed import f1, precision
from .elements import KINDS, Elements
from .geometry import pooled

Agreement = dict[str, dict[str, float]]


def agreement(
    segmentations: Sequence[Segmentation],
    page: Page | Elements,
    elements: Sequence[str] | None = None,
    tolerance: float = 0,
) -> Agreement:
    """For each kind of element, BCubed `f1` and `max` of precision and recall, averaged over all pairs.

    `max` forgives a difference of granularity: it is 1 when one segmentation only subdivides the other.
    A kind of which no segment holds an element is left out.
    """
    page = Elements.of(page)
    if len(segmentations) < 2:
        raise PagecutError(f"{page.source}: agreement needs two or more segmentations of the page")
    shapes, owner = pooled(segmentations)
    page.require_size(segmentations[0])
    found = {}
    for kind, (member, weight) in page.groups(shapes, elements or page.kinds, tolerance):
        if weight[member.any(axis=1)].any():
            sides = [member[:, owner == one] for one in range(len(segmentations))]
            pairs = [(precision(a, b, weight), precision(b, a, weight)) for a, b in combinations(sides, 2)]
            mean_f1, mean_max = np.mean([(f1(*pair), max(pair)) for pair in pairs], axis=0).tolist()
            found[kind] = {"f1": mean_f1, "max": mean_max}
    return found


def mean_agreement(pages: Iterable[Agreement]) -> Agreement:
    """The mean of each figure over the pages that have it."""
    found = list(pages)
    means = {}
    for kind in KINDS:
        if having := [page[kind] for page in found if kind in page]:
            means[kind] = {part: fmean(figures[part] for figures in having) for part in ("f1", "max")}
    if not means:
        raise PagecutError("no segment holds any element, so there is nothing to agree on")
    return means
