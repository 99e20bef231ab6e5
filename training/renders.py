"""The ways to render a labelled page. Labels name nodes, so each render is another exact sample."""

import random
import zlib
from dataclasses import replace

from ..data.capture.browser import CaptureOptions
from ..data.page import Page
from ..data.screens import as_jpeg, scrolled

_COMPRESSED = 0.3  # the share of renders that go through JPEG
_JPEG_LIMIT = 65_500  # pixels a side
_WIDTHS = {"wide": (1024, 1152, 1280, 1536, 1680, 1920), "narrow": (390, 390, 768, 820)}

# As a crawl holds a page: no style sheets and no pictures.
_UNSTYLE = """
for (const sheet of document.styleSheets) sheet.disabled = true;
for (const element of document.querySelectorAll('[style]')) element.removeAttribute('style');
for (const image of document.images) { image.removeAttribute('srcset'); image.removeAttribute('src') }
"""


def render_options(render: str, name: str, labelled_width: int) -> CaptureOptions:
    """How to capture the page called `name`. The width of a wide or narrow render follows from the name."""
    width = random.Random(name + render).choice(_WIDTHS.get(render, (labelled_width,)))
    return CaptureOptions(width=width, offline=True, script=_UNSTYLE if render == "unstyled" else "")


def is_sampled(render: str, name: str, share: float) -> bool:
    """Whether the page called `name` is among the `share` of pages that get this render."""
    return zlib.crc32((name + render).encode()) < share * 2**32


def as_taken(page: Page, render: str, name: str) -> Page:
    """The captured page, cut to one screen if the render is `screen`, and now and then compressed."""
    rng = random.Random(render + name)
    if render == "screen":
        page = scrolled(page, rng.choice([0, rng.random(), rng.random()]))
    if rng.random() < _COMPRESSED and page.height <= _JPEG_LIMIT:
        page = replace(page, screenshot=as_jpeg(page.screenshot, rng.randint(50, 95)))
    return page
