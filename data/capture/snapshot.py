"""From Chromium's DOM snapshots to the table of nodes: where each node is, and whether it can be seen."""

import re
from functools import partial

import numpy as np

from ..boxes import sizes
from ..limits import MAX_DEPTH, MAX_NODES
from ..nodes import Nodes
from ..sources.addresses import absolute
from ..traits import SMALLEST_FONT, Trait, clip_hides, hides, number, text_trait
from ..tree import Tree
from .clicks import click_traits
from .layout import LINE, Layout
from .legibility import illegible
from .recording import CaptureError, Recording
from .structure import Structure
from .styles import BORDERS, TEXT_STYLES, rgba

_URL = re.compile(r'url\("(?!data:)([^"]{1,500})"')


def read_nodes(recording: Recording) -> Nodes:
    structure = Structure(recording)
    columns = structure.columns
    if not columns["parent"]:
        raise CaptureError("the document is empty")
    tree = Tree(np.array(columns["parent"]))
    if len(tree) > MAX_NODES:
        raise CaptureError(f"{len(tree):,} nodes are more than the limit of {MAX_NODES:,}")
    if tree.depth.max() > MAX_DEPTH:
        raise CaptureError(f"{tree.depth.max():,} levels of nesting are more than the limit of {MAX_DEPTH:,}")
    layout = Layout(structure, tree, recording.window_width)
    style, element = layout.style, layout.element
    zoom = tree.spread(np.where(element, style("zoom", lambda value: number(value, 1)), 1), np.multiply)
    border = np.stack([style(name, number) for name in BORDERS], 1) * (zoom * element)[:, None]
    pictures = style("background-image", _picture)
    for row in np.flatnonzero(element & (pictures != "")).tolist():
        columns["attributes"][row]["background"] = str(pictures[row])

    page = np.array([0, 0, recording.width, recording.height], np.float32)
    box = layout.in_view(page)
    gone = _gone(layout)
    painted = style("visibility", lambda value: value == "visible")
    painted &= ~tree.spread(gone | _shut_in(layout, columns["attributes"]), np.logical_or)
    painted &= element | np.array([bool(text.strip()) for text in columns["text"]])
    visible = painted & _has_room(box)
    font_size = style("font-size", number) * zoom
    scrolled = (
        painted & ~visible & _has_room(layout.in_reach(page)) & (element | (font_size >= SMALLEST_FONT))
    )
    scrolled &= not recording.viewport
    columns["traits"] = _traits(layout, np.array(columns["traits"]), gone) | scrolled * int(Trait.SCROLLED)

    nodes = Nodes.from_columns(
        **columns,
        box=np.where(visible[:, None], box, 0),
        visible=visible,
        display=layout.display.tolist(),
        position=layout.position.tolist(),
        floating=element & layout.is_set("float"),
        rtl=style("direction", lambda value: value == "rtl"),
        font_size=font_size,
        font_weight=style("font-weight", lambda value: number(value, 400)),
        color=style("color", lambda value: rgba(value, recording.colours)),
        background=style("background-color", lambda value: rgba(value, recording.colours)) * element[:, None],
        background_image=element & style("background-image", lambda value: "url(" in value),
        border=border,
    )
    nodes.traits[illegible(nodes, layout, recording.colours)] |= int(Trait.ILLEGIBLE)
    nodes.traits[:] |= click_traits(nodes, layout, recording)
    return nodes


def _picture(background: str) -> str:
    return absolute("", match[1]) if (match := _URL.search(background)) else ""


def _has_room(box: np.ndarray) -> np.ndarray:
    return (sizes(box).min(1) > 0) & (sizes(box).max(1) > 1)


def _gone(layout: Layout) -> np.ndarray:
    """[N] the nodes that may have a box but are not painted, and nor is anything in them."""
    style = layout.style
    gone = style("opacity", partial(hides, "opacity")) | style("clip-path", partial(hides, "clip-path"))
    gone |= style("clip", clip_hides) & np.isin(layout.position, ("absolute", "fixed"))
    return gone & layout.element


def _shut_in(layout: Layout, attributes: list[dict[str, str]]) -> np.ndarray:
    """[N] the children of nodes that are painted without them."""
    style, tag, parent = layout.style, layout.tag, layout.tree.parent
    shut = style("content-visibility", lambda value: value == "hidden")
    frames = list(layout.windows)
    shut[frames] = style("visibility", lambda value: value != "visible")[frames]
    folded = tag == "details"
    folded[folded] = ["open" not in attributes[row] for row in np.flatnonzero(folded)]
    return (parent >= 0) & (shut[parent] | (folded[parent] & (tag != "summary") & (tag != "::before")))


def _traits(layout: Layout, declared: np.ndarray, gone: np.ndarray) -> np.ndarray:
    """[N] from the computed style of a node that has a box, and else as `declared`."""
    style, element, parent = layout.style, layout.element, layout.tree.parent
    traits = np.full(len(element), int(Trait.COMPUTED)) | (layout.tag == "li") * int(Trait.UNNUMBERED)
    for name in TEXT_STYLES:
        traits |= style(name, lambda value, name=name: int(text_trait(name, value)))
    traits[~element] &= ~int(Trait.STRUCK | Trait.RAISED | Trait.LOWERED)  # those are its parent's
    invisible = style("visibility", partial(hides, "visibility"))
    hidden = gone | (invisible & ~invisible[parent]) | (layout.clips & (sizes(layout.box) < LINE)).any(1)
    hidden |= style("filter", partial(hides, "filter")) | (
        (layout.position != "static") & (layout.box[:, 2] < 0)
    )
    traits |= (hidden & element) * int(Trait.HIDDEN) | invisible * int(Trait.INVISIBLE)
    traits |= np.isin(layout.position, ("absolute", "fixed")) * int(Trait.PLACED)
    return np.where(style("display", bool), traits, declared)
