"""The nodes that show something themselves."""

import numpy as np

from .boxes import sizes
from .nodes import CONTROL_TAGS, FRAME_TAGS, Nodes


def content_nodes(nodes: Nodes) -> np.ndarray:
    """[N] text, pictures, controls, and icons drawn by CSS."""
    tree = nodes.tree
    solid = (sizes(nodes.box) >= 4).all(1) & nodes.visible
    content = (nodes.characters > 0) | (solid & (nodes.is_image | nodes.is_tag(CONTROL_TAGS)))
    drawn = solid & (nodes.background_image | nodes.is_tag({"a", "i", *FRAME_TAGS}))
    drawn &= tree.total(content) == 0
    return content | (drawn & (tree.total(drawn) == 1))
