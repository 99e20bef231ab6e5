"""The `overlay` format: the screenshot with a labelled outline around each block."""

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from ..data.page import Page
from ..data.segmentation import Block, Box, Segmentation
from .palette import block_colour
from .pictures import clipped, mask, png
from .selection import Entry, Filter, Selection

_TINT = 0.09  # how much of its colour a block's inside takes
_SMOOTH = 3  # labels are drawn this many times too large, then shrunk


def draw(page: Page, segmentation: Segmentation) -> np.ndarray:
    """The screenshot with the blocks drawn on it, [height, width, 3] uint8 RGB."""
    return _draw(page, Filter().select(segmentation).entries)


def render(selection: Selection) -> bytes:
    return png(_draw(selection.page, selection.entries))


def _draw(page: Page, entries: list[Entry]) -> np.ndarray:
    unit = max(page.width / 1366, 0.7)  # marks grow with the page, so they survive the same shrinking
    pixels = page.screenshot.copy()
    colours = [ImageColor.getrgb(block_colour(entry.block.role, entry.number))[:3] for entry in entries]
    for entry, colour in zip(entries, colours, strict=True):
        _outline(pixels, entry.block, colour, round(3 * unit))
    image = Image.fromarray(pixels)
    font = ImageFont.load_default(17 * unit * _SMOOTH)
    taken: list[Box] = []
    for entry, colour in zip(entries, colours, strict=True):
        label = _label(entry.block.role or str(entry.number), entry.block.importance, colour, font)
        taken.append(_place(label.size, entry.block, taken, image.size))
        image.paste(label, taken[-1][:2], label)
    return np.array(image)


def _outline(pixels: np.ndarray, block: Block, colour: tuple[int, ...], width: int) -> None:
    """Tint the block and line its edge on the inside, so that blocks which touch both show."""
    left, top, right, bottom = box = clipped(block.box, pixels.shape[1], pixels.shape[0])
    view = pixels[top:bottom, left:right]
    inside = mask(block.polygon, box).astype(np.uint8)

    def shrunk(by: int) -> np.ndarray:
        return cv2.erode(inside, np.ones((2 * by + 1,) * 2, np.uint8), borderValue=(0,))

    tinted = cv2.transform(view, np.column_stack([np.eye(3) * (1 - _TINT), np.multiply(colour, _TINT)]))
    cv2.copyTo(tinted, inside, view)
    core = shrunk(width)
    view[np.nonzero(inside - core)] = colour
    view[np.nonzero(core - shrunk(width + 1))] = 255  # keeps the line visible on a dark page


def _label(
    text: str,
    importance: int | None,
    colour: tuple[int, ...],
    font: ImageFont.FreeTypeFont | ImageFont.ImageFont,
) -> Image.Image:
    """A tab with `text` and a dot for each level of importance."""
    em = font.getlength("M")
    height, dots_left = 1.6 * em, 0.85 * em + font.getlength(text)
    width = dots_left + (0.55 * em * importance + 0.3 * em if importance else 0.1 * em)
    label = Image.new("RGBA", (round(width), round(height)), (*colour, 0))
    pen = ImageDraw.Draw(label)
    pen.rounded_rectangle((0, 0, *label.size), 0.3 * em, colour)
    pen.text((0.5 * em, 0.47 * height), text, "white", font, anchor="lm", stroke_width=em / 60)
    for dot in range(importance or 0):
        pen.circle((dots_left + (0.55 * dot + 0.2) * em, 0.53 * height), 0.18 * em, "white")
    return label.reduce(_SMOOTH)


def _place(size: tuple[int, int], block: Block, taken: list[Box], page: tuple[int, int]) -> Box:
    """Where a label goes: by the block's top left corner, and clear of other labels if it can be."""
    width, height = size
    corners = [point for part in block.polygon for point in part[0]] or [block.box[:2]]
    x, y = min(corners, key=lambda point: point[::-1])
    bottom, overlap = block.box[3], height // 7
    above, within, below = y - height + overlap, y, bottom - overlap
    # Above the block it hides none of the block; at the page's top edge a low block has it underneath.
    tops = [above, within, below] if above >= 0 else [below, within] if bottom - y < 3 * height else [within]
    places = []
    for left in (x, block.box[2] - width):
        for top in tops:
            left, top = max(min(left, page[0] - width), 0), max(min(top, page[1] - height), 0)
            places.append((left, top, left + width, top + height))
    return min(
        places, key=lambda a: sum(a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for b in taken)
    )
