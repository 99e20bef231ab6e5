"""Finding the page in a screenshot that also shows a browser's bars, a scroll bar or a desktop."""

import cv2
import numpy as np

from ..data.page import Page
from ..data.segmentation import Box
from ..model.maps import Maps

_TALLEST = 1600  # CSS pixels; a taller picture is of a whole page, whose header must not be taken for a bar
_SNAP = 22  # CSS pixels within which a drawn line is taken for the viewport's side
_SURE = 0.7  # a cell that is less frame than this stays: a page's thin top strip looks much like a bar
_SCROLL_BAR = 10, 18  # CSS pixels wide
_SMALLEST = 0.2  # of the picture; a smaller viewport is a mistake


def find_viewport(page: Page, maps: Maps) -> Box:
    """In pixels of the screenshot. All of it, if the maps tell of no frame."""
    whole = 0, 0, page.width, page.height
    if "frame" not in maps.named or page.height > _TALLEST * page.scale:
        return whole
    frame = maps.named["frame"][..., 0]
    rows = columns = slice(None)
    for _ in range(2):
        columns = _page_run(frame[rows].mean(0))
        rows = _page_run(frame[:, columns].mean(1))
    cell = maps.cell * page.scale
    left, right = _ends(frame[rows].mean(0), columns, cell, page.width)
    top, bottom = _ends(frame[:, columns].mean(1), rows, cell, page.height)
    if max(right - left, 0) * max(bottom - top, 0) < _SMALLEST * page.width * page.height:
        return whole
    reach = max(round(_SNAP * page.scale), 1)
    upright = page.screenshot[top:bottom].swapaxes(0, 1)
    level = page.screenshot[:, left:right]
    top, bottom = _snap(level, top, reach, 1), _snap(level, bottom, reach, -1)
    left, right = _snap(upright, left, reach, 1), _snap(upright, right, reach, -1)
    # A scroll bar is too thin for the maps, but likely under a browser's bars.
    if top and right == page.width:
        narrowest, widest = (round(width * page.scale) for width in _SCROLL_BAR)
        right = _scroll_bar(page.screenshot[top:bottom], narrowest, widest)
    return (left, top, right, bottom) if left < right and top < bottom else whole


def _scroll_bar(picture: np.ndarray, narrowest: int, widest: int) -> int:
    """The column at which one starts, or else the picture's width. Its track runs evenly beside its thumb."""
    grey = cv2.cvtColor(np.ascontiguousarray(picture[:, -widest - 1 :]), cv2.COLOR_RGB2GRAY).astype(int)
    even = (np.abs(grey - np.median(grey, 0)) <= 10).mean(0) > 0.95
    has_thumb = not even[-narrowest + 1 : -4].any()
    has_track = even[-narrowest - 5 : -narrowest - 1].any()
    return picture.shape[1] - widest + 2 if has_thumb and has_track else picture.shape[1]


def _page_run(frame: np.ndarray) -> slice:
    """The run of cells in which the page most outweighs the frame."""
    running = np.append(0, np.cumsum(_SURE - frame))
    stop = int((running - np.minimum.accumulate(running))[1:].argmax()) + 1
    return slice(int(running[:stop].argmin()), stop)


def _ends(frame: np.ndarray, run: slice, cell: float, size: int) -> tuple[int, int]:
    """The run in pixels. A cell on its border is partly frame, and says how much."""
    lengths = np.minimum(size - np.arange(len(frame)) * cell, cell)
    shares = frame.copy()
    shares[: max(run.start - 1, 0)] = shares[run.stop + 1 :] = 1
    before, after = (shares * lengths)[: run.start + 1].sum(), (shares * lengths)[run.stop - 1 :].sum()
    return round(before) * (run.start > 0), size - round(after) * (run.stop < len(frame))


def _snap(picture: np.ndarray, row: int, reach: int, inward: int) -> int:
    """The nearest row within `reach` at which nearly all of the picture's width changes, if there is one.

    A row that lies `inward` counts as twice as far, as it would cut off some of the page.
    """
    if not 0 < row < len(picture):
        return row
    start = max(row - reach - 1, 0)
    band = cv2.cvtColor(np.ascontiguousarray(picture[start : row + reach + 1]), cv2.COLOR_RGB2GRAY)
    lines = start + 1 + np.flatnonzero((cv2.absdiff(band[1:], band[:-1]) > 3).mean(1) > 0.93)
    return int(min(lines, key=lambda line: max(2 * inward * (line - row), abs(line - row)), default=row))
