"""The `html` format: a viewer in one file for each page, and an index of them for the batch."""

import base64
import hashlib
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from PIL import ImageColor

from ..data.content.media import live_address
from ..data.content.survey import printable
from ..data.segmentation import MultiPolygon
from ..data.shapes import shape_of
from .names import FORMATS
from .palette import block_colour
from .parts import part, read_parts
from .pictures import jpeg
from .selection import Entry, Selection

_STRIP = 8192  # rows of the screenshot in one JPEG, which cannot hold the tallest pages
_THUMBNAIL = (520, 390)
_INDEX_MARK = b'<meta name="generator" content="pagecut index'


def render(selection: Selection) -> str:
    pixels = selection.page.screenshot
    # Each strip runs on under the next, so that no seam shows when the page is scaled.
    strips = [(top, pixels[top : top + _STRIP + 16]) for top in range(0, len(pixels), _STRIP)]
    script = _source("viewer.js")
    return _fill(
        "viewer.html.jinja",
        page=selection.whole,
        groups=selection.groups,
        entries=selection.entries,
        stacked=sorted(selection.entries, key=_height_in_stack),
        roles=Counter(entry.block.role for entry in selection.entries if entry.block.role),
        shares=_shares(selection.entries),
        strips=[(top, len(strip), Markup(_base64(jpeg(strip)))) for top, strip in strips],
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def files(selection: Selection, stem: str) -> dict[str, str | bytes]:
    whole, thumbnail = selection.whole, f"images/{stem}.thumbnail.jpg"
    card = {
        "viewer": stem + str(FORMATS["html"].suffix),
        "thumbnail": thumbnail,
        "title": whole.title or stem,
        "address": whole.url or whole.source,
        "size": [whole.width, whole.height],
        "roles": [entry.block.role for entry in selection.entries],
        "warnings": whole.warnings,
    }
    return {thumbnail: jpeg(_thumbnail(selection)), **part(stem, "html", card)}


def is_index(path: Path) -> bool:
    return _INDEX_MARK in path.read_bytes()[:1000]


def finish(folder: Path, stems: list[str]) -> dict[str, str]:
    index = folder / "index.html"
    # The folder may hold a site's own index.html, perhaps one of the inputs.
    foreign = index.is_file() and not is_index(index)
    cards = list(read_parts(folder, stems, "html"))
    return {"index.pagecut.html" if foreign else index.name: _fill("index.html.jinja", cards=cards)}


def _shares(entries: list[Entry]) -> list[tuple[str, float]]:
    """Each role's share of the blocks' area, largest first."""
    areas: dict[str, float] = {}
    for _, _, block in entries:
        if block.role and (area := shape_of(block.polygon).area):
            areas[block.role] = areas.get(block.role, 0) + area
    total = sum(areas.values())
    return sorted(((role, area / total) for role, area in areas.items()), key=lambda pair: -pair[1])


def _height_in_stack(entry: Entry) -> tuple[bool, int]:
    """Overlays and small blocks lie on top, so that every block can be pointed at."""
    left, top, right, bottom = entry.block.box
    return entry.region.role == "overlay", -(right - left) * (bottom - top)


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


def _fill(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(style=_source("viewer.css"), **values)


@cache
def _source(name: str) -> Markup:
    return Markup((Path(__file__).parent / "viewer" / name).read_text("utf-8"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(str(__package__), "viewer"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters |= {"colour": block_colour, "path": _path, "live": live_address, "relative": _relative}
    return templates


def _path(polygon: MultiPolygon) -> str:
    return "".join("M" + " ".join(f"{x},{y}" for x, y in ring) + "Z" for rings in polygon for ring in rings)


def _relative(name: str) -> str:
    return quote(name, errors="surrogateescape")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
