"""The `coco` format: one data set for the batch, in which each block is an instance of its role."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..data.datasets.rle import pack
from ..data.segmentation import BLOCK_ROLES, Block, Segmentation
from ..data.shapes import shape_of
from .names import SCREENSHOT
from .parts import part, read_parts
from .pictures import clipped, grid, png
from .selection import Selection

CATEGORIES = (*BLOCK_ROLES, "block")  # ids count from 1; the last is for a block without a role

Record = dict[str, Any]


def files(selection: Selection, stem: str) -> dict[str, str | bytes]:
    name = SCREENSHOT.format(stem)
    return {name: png(selection.page.screenshot), **part(stem, "coco", record(selection.kept, name))}


def finish(folder: Path, stems: list[str]) -> dict[str, str]:
    return {"coco.json": json.dumps(dataset(read_parts(folder, stems, "coco")))}


def record(segmentation: Segmentation, file_name: str = "") -> Record:
    """One page's image and annotations, still without ids."""
    width, height = segmentation.width, segmentation.height
    annotations = [
        {**annotation(block, width, height), "region": number, "region_role": region.role}
        for number, region in enumerate(segmentation.regions, 1)
        for block in region.blocks
    ]
    image = {"file_name": file_name, "width": width, "height": height, "source": segmentation.source}
    return {"image": image, "annotations": annotations}


def dataset(records: Iterable[Record]) -> Record:
    """The pages' `record`s as one COCO data set."""
    images, annotations = [], []
    for image_id, page in enumerate(records, 1):
        images.append({"id": image_id, **page["image"]})
        for one in page["annotations"]:
            annotations.append({"id": len(annotations) + 1, "image_id": image_id, **one})
    categories = [{"id": id, "name": name, "supercategory": "block"} for id, name in enumerate(CATEGORIES, 1)]
    info = {"description": "Blocks of web pages, from pagecut", "version": "1"}
    return {
        "info": info,
        "licenses": [],
        "images": images,
        "categories": categories,
        "annotations": annotations,
    }


def annotation(block: Block, width: int, height: int) -> Record:
    """A block on a page of that size. COCO's polygons cannot have holes, so such a block is a mask."""
    left, top, right, bottom = box = clipped(block.box, width, height)
    if box != block.box or any(len(rings) > 1 for rings in block.polygon):
        runs = _runs(block, width, height)
        shape, area = {"size": [height, width], "counts": pack(runs)}, sum(runs[1::2])
    else:
        shape = [[value for point in rings[0][:-1] for value in point] for rings in block.polygon]
        area = shape_of(block.polygon).area
    return {
        "category_id": CATEGORIES.index(block.role if block.role in CATEGORIES else "block") + 1,
        "bbox": [left, top, right - left, bottom - top],
        "segmentation": shape,
        "area": area,
        "iscrowd": 0,
        "score": block.score,
        "importance": block.importance,
    }


def _runs(block: Block, width: int, height: int) -> list[int]:
    xs, ys, inside = grid(block.polygon, clipped(block.box, width, height))
    flips = np.diff(inside.T, axis=1, prepend=False, append=False).repeat(np.diff(xs), axis=0)
    column, edge = np.nonzero(flips)
    # Where one column ends full and the next starts full, the two flips cancel.
    places, times = np.unique((xs[0] + column) * height + ys[edge], return_counts=True)
    places = places[(times == 1) & (places < width * height)]
    return np.diff(places, prepend=0, append=width * height).tolist()
