"""Small segmentations and pages, written as boxes."""

import numpy as np

from pagecut.data.blocks import block_from_box, region_of
from pagecut.data.nodes import Nodes
from pagecut.data.page import Page
from pagecut.data.segmentation import Block, Segmentation


def cut(*blocks, size=(100, 100), source="drawn"):
    """A segmentation of one region. A block is a `Block`, a box, or a box followed by a role."""
    made = [
        block if isinstance(block, Block) else block_from_box(np.array(block[:4]), role=(*block, None)[4])
        for block in blocks
    ]
    regions = [region_of(made)] if made else []
    return Segmentation(source=source, width=size[0], height=size[1], regions=regions)


def random_boxes(random, count, side=24):
    corners = np.sort(random.integers(0, side, (count, 2, 2)), axis=1).reshape(count, 4)
    return (corners + np.array([0, 0, 1, 1])).tolist()


def page_of(*texts, size=(100, 100)):
    """A page of paragraphs, each given as (box, text) and drawn as a black bar."""
    screenshot = np.full((size[1], size[0], 3), 255, np.uint8)
    rows = [(-1, "html", "/html[1]", (0, 0, *size), "", "block")]
    for number, (box, text) in enumerate(texts, 1):
        screenshot[box[1] + 2 : box[3] - 2, box[0] + 2 : box[2] - 2] = 0
        path = f"/html[1]/p[{number}]"
        rows += [
            (0, "p", path, box, "", "block"),
            (len(rows), "#text", f"{path}/text()[1]", box, text, "inline"),
        ]
    names = ("parent", "tag", "xpath", "box", "text", "display")
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    return Page(screenshot, Nodes.from_columns(**columns), source="drawn page")
