"""Text that has a box in the picture, and yet nobody can see: too small, too faint or covered."""

import re
from functools import partial

import numpy as np

from ..boxes import centres, iou, sizes
from ..nodes import FRAME_TAGS, IMAGE_TAGS, Nodes
from ..traits import SMALLEST_FONT, hides, number, numbers
from .layout import Layout
from .overlaps import boxes_at
from .styles import rgba

_FAINT = 8  # levels of 255 by which text must differ from its ground
_OVERLAY = re.compile(
    r"dialog|modal|pop-?(up|over)|banner|cookie|consent|overlay|load(er|ing)|menu|wall", re.I
)
_PHOTO = re.compile(r"\.jpe?g\b", re.I)  # other pictures may be transparent


def illegible(nodes: Nodes, layout: Layout, colours: dict[str, list[int]]) -> np.ndarray:
    """[N] of the visible text nodes."""
    texts = np.flatnonzero(nodes.characters)
    patterned = nodes.is_tag(IMAGE_TAGS | FRAME_TAGS) | (layout.element & layout.is_set("background-image"))
    text, box = _pairs(nodes, layout, texts, nodes.visible & (patterned | (nodes.background[:, 3] > 0)))
    stacked = layout.style("display", lambda value: value.endswith("grid"))[nodes.parent]
    # Within a layer, backgrounds lie under all text, but for those of a grid's later cells.
    later = (layout.layer[box] == layout.layer[text]) & stacked[box] & (box > text)
    # The browser numbers a layer that is sunk by its z-index after the text that lies on it.
    sunk = nodes.tree.nearest(layout.element & layout.style("z-index", lambda value: value.startswith("-")))
    apart = sunk[box] != sunk[text]
    above = ((layout.layer[box] > layout.layer[text]) | later) & ~apart
    patterned |= sunk >= 0  # which says that the ground is not known
    # The second is for text that a transform shrinks.
    found = (nodes.font_size < SMALLEST_FONT) | (sizes(layout.box)[:, 1] < SMALLEST_FONT)
    found |= nodes.tree.spread(layout.style("filter", partial(hides, "filter")), np.logical_or)
    found |= _faint(nodes, layout, colours, patterned, text[~above], box[~above])
    found[_covered(nodes, layout, text[above], box[above])] = True
    return found & (nodes.characters > 0)


def _pairs(nodes: Nodes, layout: Layout, texts: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """[2, P] each text with each painted box of its frame that lies at its centre."""
    boxes = np.flatnonzero(painted)
    text, box = boxes_at(centres(nodes.box[texts]), nodes.box[boxes])
    pairs = np.stack([texts[text], boxes[box]])
    return pairs[:, layout.frame[pairs[0]] == layout.frame[pairs[1]]]


def _faint(
    nodes: Nodes,
    layout: Layout,
    colours: dict[str, list[int]],
    patterned: np.ndarray,
    text: np.ndarray,
    under: np.ndarray,
) -> np.ndarray:
    """[N] whether a text is transparent, or has the plain colour of the topmost box `under` it."""
    ink = layout.style("-webkit-text-fill-color", lambda value: rgba(value, colours)).astype(np.float32)
    ground = np.full(len(nodes), -1)
    order = np.lexsort((under, layout.layer[under]))
    ground[text[order]] = under[order]
    # With no box under it, a text lies on the canvas, which is white unless something says otherwise.
    roots = nodes.is_tag({"html", "body"})
    is_white = (
        not (roots & (patterned | (nodes.background[:, 3] > 0))).any() and nodes.color[0, :3].max() < 255
    )
    known = np.where(
        ground >= 0, ~patterned[ground] & (nodes.background[ground, 3] == 255), is_white & (layout.frame < 0)
    )
    colour = np.where(ground[:, None] >= 0, nodes.background[ground, :3], 255)
    contrast = np.where(known, np.abs(ink[:, :3] - colour).max(1), 255) * ink[:, 3] / 255
    faint = contrast < _FAINT
    faint[text[nodes.is_tag({"canvas"})[under]]] = False  # the text of a drawn document
    painted_anyway = layout.is_set("text-shadow") | layout.style("-webkit-text-stroke-width", number).astype(
        bool
    )
    painted_anyway |= layout.style("background-clip", lambda value: "text" in value)
    # What these make of the colours is not known. On the whole page, they change text and ground alike.
    recoloured = layout.is_set("filter") | layout.style("box-shadow", lambda value: "inset" in value)
    recoloured |= layout.style("mix-blend-mode", lambda value: value not in ("", "normal"))
    faint &= ~nodes.tree.spread(recoloured & ~roots, np.logical_or) | (ink[:, 3] < _FAINT)
    return faint & ~nodes.tree.spread(painted_anyway, np.logical_or)


def _covered(nodes: Nodes, layout: Layout, text: np.ndarray, cover: np.ndarray) -> list[int]:
    """The texts that lie wholly under an opaque box which stays with them, as the next slide does."""
    tree = nodes.tree
    opaque = nodes.background[:, 3] == 255
    for row in np.flatnonzero(nodes.is_tag({"img"})).tolist():
        opaque[row] |= bool(_PHOTO.search(nodes.attributes[row].get("src", "")))
    see_through = layout.style("opacity", lambda value: number(value, 1) < 1) | layout.is_set("clip-path")
    see_through |= layout.style("transform", _is_turned) | layout.is_set("rotate")
    opaque &= ~tree.spread(see_through, np.logical_or)
    opaque &= (layout.display != "inline") | nodes.is_image
    inner, outer = nodes.box[text], nodes.box[cover]
    within = (inner[:, :2] >= outer[:, :2] - 2).all(1) & (inner[:, 2:] <= outer[:, 2:] + 2).all(1)
    chosen = opaque[cover] & within & ((text < cover) | (text >= tree.end[cover]))
    text, cover = text[chosen], cover[chosen]
    hidden = np.bincount(cover, nodes.characters[text], len(nodes))
    words = tree.total(nodes.characters)
    found = set()
    for row, over in zip(text.tolist(), cover.tolist(), strict=True):
        # A blank box over most of the page is a curtain that is about to lift.
        if (
            row not in found
            and (words[over] or 2 * hidden[over] < words[0])
            and _stays(nodes, words, row, over)
        ):
            found.add(row)
    return list(found)


def _stays(nodes: Nodes, words: np.ndarray, text: int, cover: int) -> bool:
    """Whether `cover` is no dialog, banner or sticky bar: it is blank, or in the text's own place."""
    parent, end = nodes.parent, nodes.tree.end
    while True:
        own = nodes.attributes[cover]
        names = " ".join([nodes.tag[cover], *(own.get(name, "") for name in ("role", "id", "class"))])
        if nodes.position[cover] in ("fixed", "sticky") or _OVERLAY.search(names):
            return False
        if parent[cover] <= text < end[parent[cover]]:
            break
        cover = parent[cover]
    while parent[text] != parent[cover]:
        text = parent[text]
    return not words[cover] or float(iou(nodes.extent[text], nodes.extent[cover])) > 0.6


def _is_turned(transform: str) -> bool:
    return "3d" in transform or any(numbers(transform)[1:3])
