"""COCO average precision of the blocks' boxes, computed by pycocotools."""

import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from typing import Any

from ..data.errors import PagecutError
from ..data.segmentation import Segmentation
from ..export.coco import dataset, record
from .dataset import PageScores

try:
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval
except ImportError as error:
    raise PagecutError("COCO average precision needs pycocotools: pip install pycocotools") from error


def average_precision(outcomes: Sequence[PageScores]) -> dict[str, float]:
    """`ap` over IoU 0.5 to 0.95 and `ap50`, ignoring roles; `ap_by_role` too if both sides have roles."""
    sides = [outcome.true for outcome in outcomes], [outcome.predicted for outcome in outcomes]
    most = max(len(segmentation.blocks) for side in sides for segmentation in side)
    with redirect_stdout(io.StringIO()):  # pycocotools narrates its work
        true, predicted = map(_index, sides)
        curves = _curves(true, predicted, most, by_role=False)
        found = {"ap": float(curves.mean()), "ap50": float(curves[0].mean())}
        if all(any(block.role for one in side for block in one.blocks) for side in sides):
            curves = _curves(true, predicted, most, by_role=True)
            found["ap_by_role"] = float(curves[curves >= 0].mean())  # -1 marks a role that the truth lacks
    return found


def _index(segmentations: Iterable[Segmentation]) -> COCO:
    index: Any = COCO()
    index.dataset = dataset(map(record, segmentations))
    index.createIndex()
    return index


def _curves(true: COCO, predicted: COCO, most: int, by_role: bool) -> Any:
    """[IoU thresholds, recall levels, ...] precision, counting all blocks and not only COCO's usual 100."""
    run: Any = COCOeval(true, predicted, "bbox")
    run.params.useCats, run.params.maxDets = int(by_role), [most]
    run.params.areaRng, run.params.areaRngLbl = [[0, float("inf")]], ["all"]
    run.evaluate()
    run.accumulate()
    return run.eval["precision"]
