"""What a click would meet: the elements that are off the reader's screen, or lie under another."""

from functools import partial

import numpy as np

from ..boxes import areas, centres, intersection, sizes
from ..nodes import CONTROL_TAGS, FRAME_TAGS, IMAGE_TAGS, Nodes
from ..traits import Trait, clip_hides, hides
from .layout import Layout
from .overlaps import boxes_at
from .recording import Recording, Screen

_TAGS = CONTROL_TAGS | {"a", "label", "summary", "video"}
_SIGNS = frozenset({"role", "clickable", "contenteditable"})
_EVERYWHERE = np.array([-1e7, -1e7, 1e7, 1e7])  # finite, for the spatial index


def click_traits(nodes: Nodes, layout: Layout, recording: Recording) -> np.ndarray:
    """[N] the bits `POINTER`, `OFF_SCREEN` and `COVERED`."""
    hand = layout.style("cursor", lambda value: value == "pointer")
    pointer = hand & ~hand[nodes.parent] & layout.element
    signed = np.array([not _SIGNS.isdisjoint(own) for own in nodes.attributes])
    wanted = nodes.is_tag(_TAGS) | signed | pointer
    wanted[nodes.parent[nodes.is_tag({"input", "select"}) & ~nodes.visible]] = True  # it draws the field
    rows = np.flatnonzero(wanted & nodes.shown)

    fixed = nodes.tree.spread((layout.position == "fixed") & (layout.frame < 0), np.logical_or)
    lift, view = _scrolling(layout, recording.screen, fixed)
    window = np.array([0, 0, recording.width, recording.screen.height], np.float32)
    boxes = nodes.faces[rows] - lift[rows]
    seen = intersection(boxes, view[rows])
    on_screen = areas(intersection(seen, window)) > 0

    page = np.array([0, 0, recording.width, recording.height], np.float32)
    obstacles = intersection(layout.in_view(page) - lift, view)
    # No scrolling gets a control out from under what is fixed and fills the window.
    curtains = fixed & (areas(intersection(obstacles, window)) >= 0.95 * areas(window))
    obstacles[curtains] = _EVERYWHERE
    points = np.where(areas(seen)[:, None] > 0, _aims(nodes, rows, seen), _EVERYWHERE[:2])
    covered = _covered(nodes, layout, rows, points, obstacles) | _outside_modal(nodes, layout)[rows]

    traits = (pointer * int(Trait.POINTER)).astype(np.uint32)
    traits[rows[~on_screen]] |= int(Trait.OFF_SCREEN)
    traits[rows[covered]] |= int(Trait.COVERED)
    return traits


def _scrolling(layout: Layout, screen: Screen, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[N, 4] how much higher each box lay on the screen than in the picture, and [N, 4] its pane."""
    tree, box = layout.tree, layout.box
    lift, view = np.where(fixed, 0, screen.scrolled), np.tile(_EVERYWHERE, (len(tree), 1))
    if screen.pane:
        x, y = centres(box).T
        left, upper, right, lower = screen.pane
        inside = (left <= x) & (x < right) & (upper <= y) & (y < lower) & ~fixed
        lift = np.where(inside, lift, np.where((y >= lower) & ~fixed, screen.grown, 0))
        view[inside] = left, upper, right, lower - screen.grown
    # A sticky box stays at the top for as long as its parent has room.
    room = np.maximum(box[tree.parent, 3] - box[:, 3], 0)
    sticks = (layout.position == "sticky") & (layout.frame < 0)
    lift = lift - tree.spread(np.clip(lift + view[:, 1].clip(0) - box[:, 1], 0, room) * sticks, np.maximum)
    return lift[:, None] * np.array([0, 1, 0, 1]), view


def _aims(nodes: Nodes, rows: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """[M, 2] where to click: in the middle, or at the start of the last line of a link that wraps."""
    em = nodes.font_size[rows]
    inline = np.array([nodes.display[row] == "inline" for row in rows.tolist()], bool)
    wraps = inline & (sizes(nodes.box[rows])[:, 1] > 2 * em) & (nodes.tree.total(nodes.is_image)[rows] == 0)
    start = np.where(nodes.rtl[rows], boxes[:, 2] - em / 2, boxes[:, 0] + em / 2)
    return np.where(wraps[:, None], np.stack([start, boxes[:, 3] - em / 2], 1), centres(boxes))


def _covered(
    nodes: Nodes, layout: Layout, rows: np.ndarray, points: np.ndarray, boxes: np.ndarray
) -> np.ndarray:
    """[M] whether the topmost of `boxes` [N, 4] at each of `points` has nothing to do with that row."""
    layer, end = layout.layer, nodes.tree.end
    obstacles = np.flatnonzero(_obstacles(nodes, layout, boxes))
    aim, over = boxes_at(points, boxes[obstacles])
    over, under = obstacles[over], rows[aim]
    # Each frame numbers its own layers, so an obstacle outside a frame is held against that frame.
    while (deeper := (layout.frame[under] != layout.frame[over]) & (layout.frame[under] >= 0)).any():
        under = np.where(deeper, layout.frame[under], under)
    # The browser numbers a layer that is sunk by its z-index after what lies on it.
    sunk = nodes.tree.nearest(layout.element & layout.style("z-index", lambda value: value.startswith("-")))
    above = (layout.frame[under] == layout.frame[over]) & (layer[over] > layer[under])
    above &= (sunk[over] <= sunk[under]) & ((over > under) | (end[over] <= under))
    aim, over = aim[above], over[above]
    order = np.lexsort((over, layer[over], -layout.frame[over]))
    topmost = np.full(len(rows), -1)
    topmost[aim[order]] = over[order]
    covered = (topmost >= 0) & ((topmost < rows) | (topmost >= end[rows]))
    holder = nodes.tree.nearest(nodes.is_tag({"a", "label"}))
    for index in np.flatnonzero(covered & (holder[topmost] >= 0)).tolist():
        covered[index] = not _passes_on(nodes, int(holder[topmost[index]]), int(rows[index]))
    return covered


def _obstacles(nodes: Nodes, layout: Layout, boxes: np.ndarray) -> np.ndarray:
    """[N] the elements that take a click where their parent does not. A transparent one takes it too."""
    style, parent = layout.style, nodes.parent
    solid = style("visibility", lambda value: value == "visible") & layout.element & (areas(boxes) > 0)
    solid &= style("pointer-events", lambda value: value != "none")
    solid &= (layout.display != "inline") | nodes.is_tag(IMAGE_TAGS | FRAME_TAGS)  # lines leave gaps
    gone = style("clip-path", partial(hides, "clip-path")) | style("clip", clip_hides)
    gone |= np.array(["inert" in own for own in nodes.attributes])
    # What is shut in a `details` element, or in a hidden frame, has a box all the same.
    gone |= ~nodes.shown & ~nodes.tree.spread(style("opacity", partial(hides, "opacity")), np.logical_or)
    solid &= ~nodes.tree.spread(gone & layout.element, np.logical_or)
    within = (intersection(boxes, boxes[parent]) == boxes).all(1)
    return solid & ~(solid[parent] & within & (layout.layer == layout.layer[parent]))


def _passes_on(nodes: Nodes, holder: int, control: int) -> bool:
    """Whether a click on a label or a link does what one on `control` would."""
    over, under = nodes.attributes[holder], nodes.attributes[control]
    if nodes.tag[holder] == "a":
        return over.get("href", "") == under.get("href")
    return over["for"] == under.get("id") if "for" in over else holder < control < nodes.tree.end[holder]


def _outside_modal(nodes: Nodes, layout: Layout) -> np.ndarray:
    """[N] what lies behind a modal `dialog`, whose backdrop is no node."""
    raised = layout.style("overlay", lambda value: value == "auto") & nodes.is_tag({"dialog"})
    behind = np.zeros(len(nodes), bool)
    modals = [row for row in np.flatnonzero(raised).tolist() if "open" in nodes.attributes[row]]
    for frame, row in {layout.frame[row]: row for row in sorted(modals, key=layout.layer.item)}.items():
        outside = np.zeros(len(nodes), bool)
        outside[frame + 1 : nodes.tree.end[max(frame, 0)]] = True
        outside[row : nodes.tree.end[row]] = False
        behind |= outside
    return behind
