"""The `crops` format: one image a block, transparent where the block's box is not the block."""

import numpy as np

from ..data.segmentation import BLOCK_ROLES
from .pictures import clipped, mask, png
from .selection import Selection


def files(selection: Selection, stem: str) -> dict[str, bytes]:
    page = selection.page
    crops = {}
    for number, _, block in selection.entries:
        left, top, right, bottom = box = clipped(block.box, page.width, page.height)
        pixels, inside = page.screenshot[top:bottom, left:right], mask(block.polygon, box)
        if not inside.all():
            pixels = np.dstack([pixels, np.full(inside.shape, 255, np.uint8)]) * inside[..., None]
        role = block.role if block.role in BLOCK_ROLES else "block"
        crops[f"{stem}.crops/{number:03}-{role}.png"] = png(pixels)
    return crops
