"""Whether a picture was swapped. Its address may change while it stays, and the other way round."""

import posixpath

import cv2
import numpy as np

from ..data.boxes import areas, intersection, sizes
from ..data.page import Page
from .passages import Word

_SMALLEST = 24  # pixels a side; an icon's pixels change with the fraction of a pixel that it starts at
_EDGE = 2  # pixels that are left out all round
_CELL, _MOST_CELLS = 6, 64
_CELL_DIFFERS, _MEAN_DIFFERS = 40, 8  # levels of 255
_PLAIN = 12  # the spread of levels in a picture that has not loaded


def swapped(old_page: Page, old: Word, new_page: Page, new: Word) -> bool:
    assert old.picture and new.picture
    (ours, our_key), (theirs, their_key) = old.picture, new.picture
    renamed = our_key != their_key
    a, b = _box(old_page, old), _box(new_page, new)
    if a is None or b is None or (not renamed and _moves(old_page, old)):
        return renamed
    if np.abs(sizes(a) - sizes(b)).max() > 1:  # it may be cropped otherwise
        return renamed
    grid = tuple(np.clip(sizes(a) // _CELL, 1, _MOST_CELLS).tolist())
    before, after = _cells(old_page, a, grid), _cells(new_page, b, grid)
    differences = cv2.absdiff(before, after).max(2)
    if _differ(differences):
        # One that has moved by a fraction of a pixel may be drawn up to a pixel off its box.
        nudged = (_cells(new_page, b + (x, y) * 2, grid) for x in (-1, 0, 1) for y in (-1, 0, 1))
        differences = np.min([cv2.absdiff(before, after).max(2) for after in nudged], axis=0)
        clear = ~(_covered(old_page, old.row, a, grid) | _covered(new_page, new.row, b, grid))
        if clear.mean() < 0.3:
            return renamed
        if _differ(differences[clear]):
            return True
    return renamed and _name(ours) != _name(theirs) and before.std((0, 1)).max() < _PLAIN


def _differ(differences: np.ndarray) -> bool:
    return bool((differences > _CELL_DIFFERS).mean() > 0.002 or differences.mean() > _MEAN_DIFFERS)


def _name(address: str) -> str:
    return posixpath.basename(address.partition("?")[0])


def _moves(page: Page, word: Word) -> bool:
    """Whether two captures may show two frames of it."""
    is_video = page.require_nodes("this").tag[word.row] == "video"
    return is_video or bool(word.picture and _name(word.picture[0]).lower().endswith(".gif"))


def _box(page: Page, word: Word) -> np.ndarray | None:
    nodes = page.require_nodes("this")
    box = intersection(np.rint(nodes.box[word.row]).astype(int), np.array([0, 0, page.width, page.height]))
    large = nodes.visible[word.row] and sizes(box).min() >= _SMALLEST
    return box + np.array([1, 1, -1, -1]) * _EDGE if large else None


def _cells(page: Page, box: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    left, top, right, bottom = box
    return cv2.resize(page.screenshot[top:bottom, left:right], grid, interpolation=cv2.INTER_AREA)


def _covered(page: Page, row: int, box: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    """[rows, columns] the cells over which something else may be drawn: a caption, a badge, a dialog."""
    nodes = page.require_nodes("this")
    shares = areas(intersection(nodes.box, box)) / areas(box)
    covered = np.zeros(grid[::-1], bool)
    for other in np.flatnonzero(nodes.visible & (shares > 0)).tolist():
        painted = nodes.characters[other] or nodes.is_image[other] or nodes.background_image[other]
        if other <= row < nodes.tree.end[other] or not (painted or nodes.background[other, 3]):
            continue
        # A layer of the picture's own size is a tint or a frame that goes with it, unless it floats.
        if (
            shares[other] < 0.9
            or areas(nodes.box[other]) > 1.5 * areas(box)
            or nodes.position[other] == "fixed"
        ):
            corners = (nodes.box[other].reshape(2, 2) - box[:2]) / sizes(box) * grid
            (left, top), (right, bottom) = (corners + np.array([[-1], [2]])).clip(0).astype(int)
            covered[top:bottom, left:right] = True
    return covered
