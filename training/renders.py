"""The ways to render a labelled page. Labels name nodes, so each render is another exact sample."""

import random

from ..data.capture.browser import CaptureOptions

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
