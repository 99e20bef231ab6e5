"""What the node head reads of each node of a skeleton. Nothing here needs torch."""

import numpy as np

from ...data.channels import SHRINK, View
from ...data.nodes import TEXT, Nodes
from ..columns import Columns, Named, prefixed
from ..maps import CELL, MAPS, Maps
from ..trees.skeleton import Skeleton, dom_skeleton
from .anchors import anchor_features
from .cues import cue_features
from .layout import layout_features
from .markup import Markup
from .pooled import map_features, pixel_features
from .subject import subject_features


def node_features(
    skeleton: Skeleton, view: View, maps: Maps | None, markup: Markup | None, fineness: float
) -> Named:
    """By name, under a prefix for each family. Only a DOM has `markup`."""
    named = prefixed("layout", layout_features(skeleton, np.array(view.edges.shape[::-1]) * SHRINK))
    named |= prefixed("pixels", pixel_features(skeleton, view))
    if maps:
        named |= prefixed("maps", map_features(skeleton, maps))
    if markup:
        named |= prefixed("markup", markup.features)
        named |= prefixed("subject", subject_features(skeleton.tree, markup.features))
        named |= prefixed("cues", cue_features(skeleton.tree, markup))
        named["is_dom"] = np.ones(len(skeleton))
    else:
        named |= prefixed("anchors", anchor_features(skeleton, view))
    return named | {"fineness": np.full(len(skeleton), fineness)}


def all_features() -> Columns:
    """Every feature that there is, as found on a page of one word."""
    nodes = Nodes.from_columns(parent=[-1, 0], tag=["html", TEXT], text=["", "word"], box=[[0, 0, 8, 8]] * 2)
    skeleton = dom_skeleton(nodes, 1)
    assert skeleton
    view = View(np.zeros((4, 4, 3), np.uint8), np.zeros((4, 4), np.uint8), None)
    maps = Maps({name: np.zeros((1, 1, width), np.float32) for name, width in MAPS.widths.items()}, CELL)
    dom, ink = (
        node_features(skeleton, view, maps, markup, 0) for markup in (Markup.of(nodes, skeleton, 1), None)
    )
    return Columns.of(dom | ink)
