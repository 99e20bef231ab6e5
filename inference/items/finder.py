"""From a block to its items."""

from functools import cache

import cv2
import numpy as np

from ...data.blocks import whole_pixels
from ...data.boxes import union
from ...data.content.lines import write_text
from ...data.content.units import read_unit, siblings_between
from ...data.locators import locate, resolve
from ...data.nodes import Nodes
from ...data.page import Page
from ...data.segmentation import Block, Box, Item
from .ink import Ink
from .look import divide_picture, entries, may_hold_cards
from .ranking import list_odds, score
from .structure import Repeats

_CARDS = ("cards", "comments")  # these always have items, if only one
_LISTS = ("links", "navigation", "table")  # these have items if anything repeats
_NEVER = ("logo", "search", "form")  # the other roles may be wrong, so a block's own evidence decides
# Searching pixels is slow, so in a screenshot only the roles that cards are often taken for are doubted.
_MISTAKEN = ("text", "hero", "media", "advertisement", "links", "navigation", None)
_TWIN_BONUS = 3  # to the score of a whole block that looks like its sibling, as one card of many does
_LEAST_ODDS = {"structure": 0.5, "look": 1}  # for a list in a block whose role does not say so
_SMALLEST = 240, 90  # CSS pixels; a smaller block of a screenshot is not searched against its role
_GLANCE = 600  # CSS pixels from the top of such a block, which tell whether it is a list


def find_items(page: Page, blocks: list[Block]) -> list[list[Item]]:
    """The items of each block, row by row."""
    if page.nodes is None:
        return [[] if block.role in _NEVER else _by_look(page, block) for block in blocks]
    nodes, repeats = page.nodes, Repeats(page.nodes, page.scale)
    found = []
    for block in blocks:
        roots = [] if block.role in _NEVER else sorted(resolve(nodes, block.nodes))
        units = _by_structure(repeats, roots, block.role) if roots else []
        rtl = bool(units) and bool(nodes.rtl[units[0][0]])
        found.append(_row_by_row([_item(nodes, rows) for rows in units], rtl))
    return found


def _by_structure(repeats: Repeats, roots: list[int], role: str | None) -> list[list[int]]:
    """The rows of each item."""
    units = repeats.table_rows(roots) if role == "table" else []
    if not units:
        divisions, measures = repeats.divide(roots)
        if len(divisions) < 2:
            return [roots] if divisions and role in _CARDS else []
        scores = score(measures, "structure")
        if role in _CARDS:
            if scores[0] + _TWIN_BONUS * repeats.has_twin(roots) >= scores.max():
                return [roots]
        elif role not in _LISTS and list_odds(measures, scores, "structure") < _LEAST_ODDS["structure"]:
            return []
        units = repeats.completed(divisions[1 + scores[1:].argmax()], roots)
    return [siblings_between(repeats.nodes, *unit) for unit in units if not repeats.is_header(unit[0])]


def _item(nodes: Nodes, rows: list[int]) -> Item:
    return Item(
        box=whole_pixels(union(nodes.extent[rows])),
        nodes=[locate(nodes, row) for row in rows if nodes.xpath[row]],
        text=write_text(read_unit(nodes, rows)).removesuffix("\n"),
    )


def ink_of(page: Page, box: Box) -> Ink | None:
    """None if the box shows nothing."""
    left, top, right, bottom = (max(side, 0) for side in box)
    crop, shrink = page.screenshot[top:bottom, left:right], 1 / (Ink.STEP * page.scale)
    if min(crop.shape[:2]) * shrink < 4:
        return None
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    ink = Ink(cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))
    return ink if len(ink.marks.box) else None


def glance_at(page: Page, box: Box) -> Box | None:
    """The part of a block that tells whether it is a list; None if the block is too small for one."""
    left, top, right, bottom = box
    if right - left < _SMALLEST[0] * page.scale or bottom - top < _SMALLEST[1] * page.scale:
        return None
    return left, top, right, min(bottom, top + round(_GLANCE * page.scale))


def _boxes_by_look(page: Page, block: Block) -> np.ndarray:
    """In CSS pixels from the block's corner."""

    @cache
    def ink(box: Box) -> Ink | None:
        return ink_of(page, box)

    @cache
    def best(seen: Ink) -> tuple[np.ndarray, bool]:
        divisions, measures = divide_picture(seen)
        scores = score(measures, "look")
        is_list = list_odds(measures, scores, "look") >= _LEAST_ODDS["look"]
        return divisions.box[divisions.owner == scores.argmax()], is_list

    carded = block.role in _CARDS
    if block.role in _MISTAKEN and (part := glance_at(page, block.box)) and (seen := ink(part)):
        carded = may_hold_cards(seen) and best(seen)[1]
    if not (carded or block.role in _LISTS) or not (whole := ink(block.box)):
        return np.zeros((0, 4))
    return best(whole)[0] if carded else entries(whole, in_columns=block.role != "table")


def _by_look(page: Page, block: Block) -> list[Item]:
    if not len(boxes := _boxes_by_look(page, block)):
        return []
    corner = np.maximum(block.box[:2] * 2, 0)
    boxes = np.minimum(boxes * page.scale + corner, block.box[2:] * 2)
    return _row_by_row([Item(box=whole_pixels(box)) for box in boxes], rtl=False)


def _row_by_row(items: list[Item], rtl: bool) -> list[Item]:
    """A row is the items that start above the middle of all those in it so far."""
    rows: list[list[Item]] = []
    middle = -np.inf
    for item in sorted(items, key=lambda item: item.box[1]):
        _, top, _, bottom = item.box
        if top >= middle:
            rows.append([])
            middle = np.inf
        rows[-1].append(item)
        middle = min(middle, (top + bottom) / 2)
    return [item for row in rows for item in sorted(row, key=lambda one: -one.box[2] if rtl else one.box[0])]
