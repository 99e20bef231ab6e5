"""Making a segmentation from others: fitting to nodes, flattening, and fusion by vote.

The new blocks have new outlines, so they carry no nodes or text.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..data.blocks import region_of
from ..data.boxes import areas
from ..data.errors import PagecutError
from ..data.page import Page
from ..data.segmentation import Block, Segmentation
from ..data.shapes import block_from_shape
from .elements import Elements
from .geometry import cut_up, pooled, shapes_of


def fit(segmentation: Segmentation, page: Page | Elements, containment: float = 0.75) -> Segmentation:
    """Replace each block by the union of the nodes that lie in it by at least the share `containment`.

    Blocks that come out empty, or the same as an earlier one, are dropped.
    """
    elements = Elements.of(page)
    elements.require(["nodes"])
    elements.require_size(segmentation)
    assert elements.boxes is not None
    nodes = shapely.box(*np.unique(elements.boxes[areas(elements.boxes) > 0], axis=0).T)
    index = shapely.STRtree(nodes)
    shapes: list[shapely.Geometry] = []
    made = []
    for block, shape in zip(segmentation.blocks, shapes_of(segmentation), strict=True):
        near = nodes[index.query(shape, "intersects")]
        share = shapely.area(shapely.intersection(near, shape)) / shapely.area(near)
        fitted = shapely.union_all(near[share >= containment])
        made.append([] if any(map(fitted.equals, shapes)) else _reshaped(block, fitted))
        shapes.append(fitted)
    return _replace_blocks(segmentation, made)


def flatten(segmentation: Segmentation) -> Segmentation:
    """Cut nested and overlapping blocks into disjoint ones. A piece takes its smallest block's role."""
    blocks, shapes = segmentation.blocks, shapes_of(segmentation)
    made: list[list[Block]] = [[] for _ in blocks]
    for shape, member in zip(*cut_up(shapes), strict=True):
        smallest = int(np.where(member, shapely.area(shapes), np.inf).argmin())
        made[smallest] += _reshaped(blocks[smallest], shape)
    return _replace_blocks(segmentation, made)


def fuse(
    segmentations: Sequence[Segmentation], min_votes: int | None = None, threshold: float = 0.5
) -> Segmentation:
    """The segmentation on which most of `segmentations` agree.

    An area is kept if `min_votes` of them cover it (by default, more than half). Areas are then merged by
    average linkage, weighted by pixels, while at most the share `threshold` of the voters keep them apart.
    """
    shapes, voter = pooled(segmentations)
    count = len(segmentations)
    min_votes = count // 2 + 1 if min_votes is None else min_votes
    if not 1 <= min_votes <= count:
        raise PagecutError(f"{segmentations[0].source}: {count} segmentations cannot give {min_votes} votes")
    pieces, member = cut_up(shapes)
    kept = np.sum([member[:, voter == one].any(axis=1) for one in range(count)], axis=0) >= min_votes
    pieces, member = pieces[kept], member[kept].astype(np.float32)
    together = np.zeros((len(pieces), len(pieces)))
    for one in range(count):
        together += member[:, voter == one] @ member[:, voter == one].T > 0
    area = shapely.area(pieces)
    cluster = _average_linkage(1 - together / count, area, threshold)
    ballots = [block for segmentation in segmentations for block in segmentation.blocks]
    blocks = []
    for inside in (cluster == label for label in np.unique(cluster)):
        facts = _vote(ballots, area[inside] @ member[inside])
        if block := block_from_shape(shapely.union_all(pieces[inside]), **facts):
            blocks.append(block)
    blocks.sort(key=lambda block: (block.box[1], block.box[0]))
    return segmentations[0].model_copy(update={"regions": [region_of(blocks)] if blocks else []})


def _average_linkage(distance: np.ndarray, size: np.ndarray, threshold: float) -> np.ndarray:
    """[N] a cluster label for each row of `distance` [N, N], which is used up."""
    cluster, size = np.arange(len(size)), size.copy()
    np.fill_diagonal(distance, np.inf)
    # A merged cluster is never nearer to a third than both its parts were, so mutual neighbours may merge
    # in any order, and one look at the matrix serves for many merges.
    while distance.size and distance.min() <= threshold + 1e-6:
        nearest = distance.argmin(axis=1)
        for a, b in enumerate(nearest.tolist()):
            if a < b and nearest[b] == a and distance[a, b] <= threshold + 1e-6:
                distance[a] = distance[:, a] = (size[a] * distance[a] + size[b] * distance[b]) / (
                    size[a] + size[b]
                )
                distance[b] = distance[:, b] = np.inf
                size[a] += size[b]
                cluster[cluster == b] = a
    return cluster


def _vote(ballots: list[Block], weights: np.ndarray) -> dict[str, object]:
    """The role and importance that cover the most pixels."""
    won = {}
    for fact in ("role", "importance"):
        tally: Counter[object] = Counter()
        for index in np.flatnonzero(weights).tolist():
            if (value := getattr(ballots[index], fact)) is not None:
                tally[value] += weights[index]
        won[fact] = max(tally, key=tally.__getitem__, default=None)
    return won


def _reshaped(block: Block, shape: BaseGeometry) -> list[Block]:
    """`block` with another outline, or nothing if that has no area."""
    made = block_from_shape(shape, role=block.role, importance=block.importance, score=block.score)
    return [made] if made else []


def _replace_blocks(segmentation: Segmentation, made: list[list[Block]]) -> Segmentation:
    """`segmentation` with each block replaced by a list of `made`, in the same region."""
    replacements, regions = iter(made), []
    for region in segmentation.regions:
        if blocks := [block for _ in region.blocks for block in next(replacements)]:
            regions.append(region_of(blocks, region.role))
    return segmentation.model_copy(update={"regions": regions})
