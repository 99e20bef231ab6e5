"""Segmentations for the tests of the export formats."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import shapely

from pagecut import Page, Segmentation
from pagecut.data.blocks import block_from_nodes, region_of
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.shapes import block_from_shape

# Markup, script, quotes, Markdown, and scripts of both directions.
AWKWARD = """</title></script><script>window.ran=1</script><img src=x onerror="ran=1"> '"&amp; {{7*7}} \
[a](javascript:b) **c** `d` שלום مرحبا 你好"""


@cache
def marked_up(loader, html):
    """The page `html`, whose elements with the class `REGION ROLE IMPORTANCE block` are its blocks."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "page.html"
        path.write_text(
            f'<!doctype html><meta charset=utf-8><base href="https://site.example/a/">{html}', "utf-8"
        )
        page = loader.load(path, CaptureOptions(offline=True))
    regions = {}
    for row, attributes in enumerate(page.nodes.attributes):
        if (names := attributes.get("class", "").split())[-1:] == ["block"]:
            block = block_from_nodes(page.nodes, [row], role=names[1], importance=int(names[2]))
            regions.setdefault(names[0], []).append(block)
    return Segmentation.of(page, [region_of(blocks, role) for role, blocks in regions.items()])


def article(loader, html):
    return marked_up(loader, f'<div class="main text 3 block">{html}</div>')


def site(loader):
    return marked_up(
        loader,
        """<title>Tides</title>
        <nav class="header navigation 2 block"><a href="/">Home</a> <a href="maps">Maps</a></nav>
        <h1 class="main title 3 block">Spring tides</h1>
        <div class="main text 3 block"><p>They come twice a month.<h2>Why</h2><p>Sun and moon line up.</div>
        <a href="https://ads.example/"><p class="sidebar advertisement 1 block">Buy boots</p></a>
        <p class="footer notice 1 block">No rights reserved</p>""",
    )


def bare(shapes, width=200, height=160, **facts):
    """A screenshot of noise with a block for each shape."""
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    blocks = [block_from_shape(shape, **facts) for shape in shapes]
    return Segmentation.of(Page(pixels, source="shot.png"), [region_of(blocks, "main" if facts else None)])


def random_shapes(seed, count=12, width=200, height=160):
    """Rectangles less other rectangles: L shapes, holes, and shapes in several parts."""
    random = np.random.default_rng(seed)

    def box():
        xs, ys = (np.sort(random.choice(size + 1, 2, replace=False)) for size in (width, height))
        return shapely.box(xs[0], ys[0], xs[1], ys[1])

    whole = shapely.box(0, 0, width, height)
    shapes = [(box() if index % 2 else whole) - box() - box() for index in range(count)]
    return [box(), *(shape for shape in shapes if shape.area)]


def pixels_in(shape, width=200, height=160):
    y, x = np.mgrid[:height, :width] + 0.5
    return shapely.contains_xy(shape, x, y)
