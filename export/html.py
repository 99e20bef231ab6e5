"""The `html` format: a viewer in one file for each page, and an index of them for the batch."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ImageColor

from ..data.files import digest
from .claims import Claim
from .names import FORMATS
from .palette import ROLE_COLOURS, block_colour
from .parts import part, read_parts
from .pictures import jpeg
from .selection import Selection
from .viewer.templates import data_address, fill, relative, script, style

_STRIP = 8192  # rows of the screenshot in one JPEG, which cannot hold the tallest pages
_THUMBNAIL = (520, 390)
_INDEX_MARK = b'<meta name="generator" content="pagecut index'
# A page's neighbours are not known when its viewer is written, and later runs add to them. So its links
# to them lead through this file, which is written with the index.
_NEIGHBOURS = "images/neighbours.html"


def render(selection: Selection) -> str:
    return _viewer(selection)


def files(selection: Selection, stem: str) -> dict[str, str | bytes]:
    """The viewer with links to the folder's other pages, and what the index needs."""
    whole, thumbnail = selection.whole, f"images/{stem}.thumbnail.jpg"
    viewer = stem + str(FORMATS["html"].suffix)
    card = {
        "viewer": viewer,
        "thumbnail": thumbnail,
        "title": whole.title,
        "address": whole.url or whole.source,
        "source": whole.source,
        "size": [whole.width, whole.height],
        "roles": [entry.block.role for entry in selection.entries],
        "warnings": whole.warnings,
    }
    return {
        viewer: _viewer(selection, stem),
        thumbnail: jpeg(_thumbnail(selection)),
        **part(stem, "html", card),
    }


def is_index(path: Path) -> bool:
    return _INDEX_MARK in path.read_bytes()[:1000]


def finish(folder: Path, stems: list[str], failed: Iterable[tuple[str, str, str]] = ()) -> dict[str, str]:
    """`failed` holds the name, source and reason of each page that failed. The index lists them first."""
    index = "index.pagecut.html" if _is_the_users(folder, "index.html") else "index.html"
    pages = dict(zip(stems, map(_card, stems, read_parts(folder, stems, "html")), strict=True))
    cards = []
    for name, source, reason in failed:
        card = {"name": name, "title": "", "viewer": "", "addresses": [source]}
        if name in pages:
            card, reason = pages.pop(name), f"{reason} (this result is from an earlier run)"
        cards.append(card | {"status": "failed", "reasons": [reason]})
    return {
        index: fill(
            "index.html.jinja",
            cards=[*cards, *pages.values()],
            style=style("base", "index"),
            script=script("dom", "index"),
        ),
        _NEIGHBOURS: fill(
            "neighbours.html.jinja",
            given={"index": index, "stems": [*map(relative, stems)], "suffix": FORMATS["html"].suffix},
            script=script("dom", "neighbours"),
        ),
    }


def _is_the_users(folder: Path, name: str) -> bool:
    """Whether the folder holds a site's own index, perhaps one of the inputs, or an edited one."""
    if not (folder / name).is_file():
        return False
    claim = Claim.load(folder, name)
    return not claim.holds(folder, name) if claim else not is_index(folder / name)


def _card(stem: str, stored: dict[str, Any]) -> dict[str, Any]:
    addresses = dict.fromkeys(filter(None, (stored["address"], stored.get("source"))))
    status = "partial" if stored["warnings"] else "done"
    return stored | {"name": stem, "addresses": addresses, "status": status, "reasons": stored["warnings"]}


def _viewer(selection: Selection, stem: str = "") -> str:
    pixels = selection.page.screenshot
    # Each strip runs on under the next, so that no seam shows when the page is scaled.
    strips = [(top, pixels[top : top + _STRIP + 16]) for top in range(0, len(pixels), _STRIP)]
    result = selection.kept.model_dump(mode="json")
    numbers = [entry.number for entry in selection.entries]
    given = {
        "result": result,
        "numbers": numbers,
        "download": f"{stem or 'result'}.json",
        "key": "pagecut-edits-1-" + digest([ascii((result, numbers))]),  # in the browser's storage
        "colours": ROLE_COLOURS,
        "turns": [block_colour(None, number) for number in range(len(ROLE_COLOURS))],
    }
    return fill(
        "viewer.html.jinja",
        page=selection.whole,
        given=given,
        stem=stem,
        neighbours=_NEIGHBOURS,
        strips=[(top, len(strip), data_address(strip)) for top, strip in strips],
        style=style("base", "viewer"),
        script=script("dom", "shapes", "corrections", "panels", "viewer"),
    )


def _thumbnail(selection: Selection) -> np.ndarray:
    """The top of the page with its blocks outlined."""
    width, height = _THUMBNAIL
    scale = width / selection.page.width
    top = selection.page.screenshot[: max(round(height / scale), 1)]
    small = cv2.resize(top, (width, max(round(len(top) * scale), 1)), interpolation=cv2.INTER_AREA)
    for number, _, block in selection.entries:
        rings = [(np.array(ring) * scale).astype(np.int32) for rings in block.polygon for ring in rings]
        colour = ImageColor.getrgb(block_colour(block.role, number))
        if block.box[1] < len(top):
            small = cv2.addWeighted(small, 0.86, cv2.fillPoly(small.copy(), rings, colour), 0.14, 0)
            cv2.polylines(small, rings, True, colour, 1, cv2.LINE_AA)
    return small
