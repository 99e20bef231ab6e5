"""Small pages with one red element, and the check that its node lies exactly on its pixels."""

import cv2
import numpy as np

from pagecut.inference.methods import load_method

TEXT = "Marked words"
STYLE = "width:200px;height:60px;background:#f00;color:#f00;text-shadow:0 0 #f00;font:14px sans-serif;"
FILLER = "<p>Some ordinary text, which is here to give the page a little content of its own.</p>"


def mark(style="", attributes=""):
    return f'<div id="mark" {attributes} style="{STYLE}{style}">{TEXT}</div>'


def gap(height):
    return f'<div style="height:{height}px"></div>'


def document(body, css="", root=""):
    return f"<!doctype html><html {root}><meta charset=utf-8><style>body{{margin:0}}{css}</style><body>{body}"


def mhtml(html, location="http://site.invalid/", parts=()):
    """An archive of `html` and of other `parts`, each (location, content type, text)."""
    lines = ["MIME-Version: 1.0", 'Content-Type: multipart/related; type="text/html"; boundary="cut"', ""]
    for place, kind, text in [(location, "text/html", html), *parts]:
        lines += ["--cut", f"Content-Type: {kind}", "Content-Transfer-Encoding: 8bit"]
        lines += [f"Content-ID: <{len(lines)}@parts>", f"Content-Location: {place}", "", text, ""]
    return "\r\n".join([*lines, "--cut--", ""]).encode()


def red_box(picture):
    """The bounding box of all red pixels, or None."""
    left, top, width, height = cv2.boundingRect(cv2.inRange(picture, (200, 0, 0), (255, 110, 110)))
    return [left, top, left + width, top + height] if width else None


def row_of(page, name="mark"):
    (row,) = [row for row, found in enumerate(page.nodes.attributes) if found.get("id") == name]
    return row


def blocks(page):
    return load_method("dom")(page, 0.5).blocks


def text(page):
    return "\n".join(line for block in blocks(page) for line in block.text.splitlines() if line)


def check(page, box=None, slack=0):
    """The mark's node covers its pixels, at `box` if that is given, and its text is in one block there."""
    pixels = red_box(page.screenshot)
    assert pixels, "the mark is not in the screenshot"
    np.testing.assert_allclose(page.nodes.box[row_of(page)], pixels, atol=slack + 0.51)
    if box:
        np.testing.assert_allclose(pixels, box, atol=slack)
    (holder,) = [block for block in blocks(page) if TEXT in block.text]
    assert holder.box[0] < pixels[2] and pixels[0] < holder.box[2]
    assert holder.box[1] < pixels[3] and pixels[1] < holder.box[3]
