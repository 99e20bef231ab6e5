"""The `overlay` format: the screenshot with a labelled outline around each block."""

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from ..data.page import Page
from ..data.segmentation import Block, Box
from .palette import block_colour
from .pictures import clipped, mask, png
from .selection import Selection

_TINT = 0.06  # how much of its colour a block's inside takes
_EDGE = 48  # the step in brightness from one pixel to the next that counts as ink
_SMOOTH = 3  # labels are drawn this many times too large, then shrunk


def render(selection: Selection) -> bytes:
    page, entries = selection.page, selection.entries
    unit = max(page.width / 1366, 0.7)  # marks grow with the page, so they survive the same shrinking
    pixels = page.screenshot.copy()
    colours = [ImageColor.getrgb(block_colour(entry.block.role, entry.number))[:3] for entry in entries]
    width = round(3 * unit)
    frames = _frames([entry.block for entry in entries], width + 1, page)
    for frame, colour in zip(frames, colours, strict=True):
        _outline(pixels, frame, colour, width)
    font = ImageFont.load_default(17 * unit * _SMOOTH)
    taken: list[Box] = []
    for entry, frame, colour in zip(entries, frames, colours, strict=True):
        label = _label(entry.block.role or str(entry.number), entry.block.importance, colour, font)
        taken.append(_place(label.size, frame, taken, page.screenshot))
        left, top, right, bottom = taken[-1]
        patch = Image.fromarray(pixels[top:bottom, left:right])  # not the whole page, which Pillow would copy
        patch.paste(label, (0, 0), label)
        pixels[top:bottom, left:right] = patch
    return png(pixels)


def _frames(blocks: list[Block], margin: int, page: Page) -> list[Block]:
    """The blocks grown by up to `margin`, so that their lines hide no letters. Neighbours share a gap."""
    boxes = np.array([clipped(block.box, page.width, page.height) for block in blocks])
    frames = []
    for block, box in zip(blocks, boxes, strict=True):
        gaps = np.hstack([box[:2] - boxes[:, 2:], boxes[:, :2] - box[2:]])  # [blocks, 4] beyond each side
        facing = np.tile(np.maximum(gaps[:, :2], gaps[:, 2:])[:, ::-1] < 0, 2) & (gaps >= 0)
        room = np.where(facing, gaps // 2, margin).min(axis=0, initial=margin)
        grown = (box + room * (-1, -1, 1, 1)).tolist()
        xs, ys = (dict(zip(block.box[axis::2], grown[axis::2], strict=True)) for axis in (0, 1))
        polygon = [
            [[(xs.get(x, x), ys.get(y, y)) for x, y in ring] for ring in part] for part in block.polygon
        ]
        frames.append(
            block.model_copy(update={"box": clipped(grown, page.width, page.height), "polygon": polygon})
        )
    return frames


def _outline(pixels: np.ndarray, block: Block, colour: tuple[int, ...], width: int) -> None:
    """Tint the block and line its edge on the inside, so that blocks which touch both show."""
    left, top, right, bottom = block.box
    view = pixels[top:bottom, left:right]
    inside = mask(block.polygon, block.box).astype(np.uint8)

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


def _place(size: tuple[int, int], block: Block, taken: list[Box], pixels: np.ndarray) -> Box:
    """Where a label goes: on the block's top left corner, unless another hides fewer labels and less ink."""
    width, height = size
    corners = [point for part in block.polygon for point in part[0]] or [block.box[:2]]
    x, y = (max(value, 0) for value in min(corners, key=lambda point: point[::-1]))
    right = min(max(point[0] for point in corners if point[1] <= y), block.box[2]) - width
    overlap = height // 7
    above, below = y - height + overlap, block.box[3] - overlap
    starts = [(x, above), (x, y), (right, above), (right, y), (x, below)]

    def cost(box: Box) -> float:
        covers = sum(box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3] for b in taken)
        steps = np.abs(np.diff(pixels[box[1] : box[3], box[0] : box[2], 1].astype(np.int16)))
        return covers + np.count_nonzero(steps > _EDGE) / (width * height) + 0.008 * places.index(box)

    places = []
    for left, top in starts:
        left, top = max(min(left, pixels.shape[1] - width), 0), max(min(top, len(pixels) - height), 0)
        places.append((left, top, left + width, top + height))
    return min(places, key=cost)
