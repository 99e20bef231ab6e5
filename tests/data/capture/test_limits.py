"""Large pages below the limits, and refusals past them."""

import struct
import zlib

import pytest
from painted import check, document, gap, mark, mhtml

from pagecut.data import limits
from pagecut.data.capture import record, snapshot
from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.errors import PagecutError


def nested(depth):
    script = f"""let last = document.body;
        for (let i = 0; i < {depth}; i++) last = last.appendChild(document.createElement("div"));
        last.innerHTML = `{mark()}`"""
    return document(f"<script>{script}</script>")


def test_60_000_px(loader):
    check(
        loader.load(mhtml(document(gap(60_000) + mark())), CaptureOptions(width=300)),
        [0, 60_000, 200, 60_060],
    )


def test_a_page_that_is_too_tall_is_refused_or_cut(loader, capture):
    html = document(mark() + gap(limits.MAX_HEIGHT))
    with pytest.raises(PagecutError, match="100,060 px is taller than the limit of 100,000; --max-height"):
        capture(html)
    page = loader.load(mhtml(html), CaptureOptions(max_height=500))
    assert (page.height, len(page.warnings)) == (500, 1)


@pytest.mark.parametrize("module", [record, snapshot], ids=["elements", "with text nodes"])
def test_too_many_nodes(loader, monkeypatch, module):
    monkeypatch.setattr(module, "MAX_NODES", 50)
    with pytest.raises(PagecutError, match="more than the limit of 50"):
        loader.load(mhtml(document("<p>A" * 60)))


def test_nesting(capture):
    check(capture(nested(limits.MAX_DEPTH - 10)))
    with pytest.raises(PagecutError, match="levels of nesting are more than the limit of 1,000"):
        capture(nested(limits.MAX_DEPTH + 10))


def test_an_image_that_is_too_large_is_refused_before_it_is_read(loader):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 40_000, 40_000, 8, 2, 0, 0, 0))
    with pytest.raises(PagecutError, match="limit of 400,000,000 pixels"):
        loader.load(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
