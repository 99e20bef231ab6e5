"""What lies inside the blocks, whichever method cut them."""

from ..data.page import Page
from ..data.segmentation import Segmentation
from .controls import find_controls
from .items import find_items


def fill_blocks(page: Page, result: Segmentation) -> Segmentation:
    """`result`, whose blocks are filled in place."""
    for block, items in zip(result.blocks, find_items(page, result.blocks), strict=True):
        block.items = items
    for block, controls in zip(result.blocks, find_controls(page, result.blocks), strict=True):
        block.controls = controls
    return result
