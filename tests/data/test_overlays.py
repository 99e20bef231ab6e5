"""What lies over a page, and what only stays in view."""

import pytest
from painted import FILLER, document, mhtml, row_of

from pagecut.data.overlays import overlaid

FIXED = "position:fixed;background:#eee;"
WORDS = '<p id="mark">We use cookies</p>'
CASES = {
    "dialog": (f"<dialog open>{WORDS}</dialog>", True),
    "backdrop": (f'<div style="{FIXED}inset:0"><div style="margin:200px">{WORDS}</div></div>', True),
    "banner": (f'<div style="{FIXED}inset:auto 0 0">{WORDS}</div>', True),
    "header": (f'<div style="{FIXED}inset:0 0 auto">{WORDS}</div>', False),
    "sidebar": (f'<div style="{FIXED}inset:0 0 0 auto">{WORDS}</div>', False),
    "app shell": (f'<div style="{FIXED}inset:0;line-height:0">{WORDS}<p>{"Words " * 900}</div>', False),
}


@pytest.mark.parametrize(("html", "expected"), CASES.values(), ids=CASES)
def test_overlaid(loader, html, expected):
    page = loader.load(mhtml(document(f'<main id="under">{FILLER * 30}</main>{html}')))
    above = overlaid(page.nodes)
    assert (above[row_of(page)], above[row_of(page, "under")]) == (expected, False)
