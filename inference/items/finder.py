"""From a block to its items."""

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
from .look import divide_picture, entries
from .ranking import Measures, is_evident, score
from .structure import Repeats

_CARDS = ("cards", "comments")  # these always have items, if only one
_LISTS = ("links", "table")  # these have items if anything repeats
_MAYBE = ("text", "hero", "media", "advertisement", None)  # these have items only if that is evident
_TWIN_BONUS = 3  # to the score of a whole block that looks like its sibling, as one card of many does


def find_items(page: Page, blocks: list[Block]) -> list[list[Item]]:
    """The items of each block, row by row."""
    wanted = [block.role in (*_CARDS, *_LISTS, *_MAYBE) for block in blocks]
    if page.nodes is None:
        return [_by_look(page, block) if want else [] for block, want in zip(blocks, wanted, strict=True)]
    if not any(wanted):
        return [[] for _ in blocks]
    nodes, repeats = page.nodes, Repeats(page.nodes, page.scale)
    found = []
    for block, want in zip(blocks, wanted, strict=True):
        roots = sorted(resolve(nodes, block.nodes))
        units = _by_structure(repeats, roots, block.role) if want and roots else []
        rtl = bool(units) and bool(nodes.rtl[units[0][0]])
        found.append(_row_by_row([_item(nodes, rows) for rows in units], rtl))
    return found


def _choose(measures: Measures, source: str, role: str | None, twin: bool = False) -> int | None:
    """The best division for a block of `role`; 0 leaves it whole."""
    scores = score(measures, source)
    scores[0] += _TWIN_BONUS * twin if role in _CARDS else -np.inf if role in _LISTS else 0
    best = int(scores.argmax())
    if role in _CARDS:
        return best
    return best if best and (role in _LISTS or is_evident(measures)[best]) else None


def _by_structure(repeats: Repeats, roots: list[int], role: str | None) -> list[list[int]]:
    """The rows of each item."""
    units = repeats.table_rows(roots) if role == "table" else []
    if not units:
        divisions, measures = repeats.divide(roots)
        if not divisions or (best := _choose(measures, "structure", role, repeats.has_twin(roots))) is None:
            return []
        if best == 0:
            return [roots]
        # The sections and paragraphs of an article repeat too, but they do not each lead somewhere.
        leads = measures["linked"][best] > 0.8 and measures["kinds once in each"][best] > 1
        if role in _MAYBE and not (leads or measures["side by side"][best] > 0.4):
            return []
        units = repeats.completed(divisions[best], roots)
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


def _by_look(page: Page, block: Block) -> list[Item]:
    # Pixels alone do not tell the paragraphs of an article from the entries of a list.
    if block.role not in (*_CARDS, *_LISTS) or not (ink := ink_of(page, block.box)):
        return []
    if block.role in _CARDS or (ink.marks.is_picture.sum() > 1 and block.role == "links"):
        divisions, measures = divide_picture(ink)
        boxes = divisions.box[divisions.owner == _choose(measures, "look", block.role)]
    else:
        boxes = entries(ink, in_columns=block.role == "links")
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
