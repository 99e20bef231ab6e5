"""Finding the dialogs and banners that lie over a page."""

import numpy as np

from .boxes import areas, intersection
from .nodes import Nodes

_HEADER = 150  # pixels; a fixed box that starts above this line and is at most twice as tall is a header


def overlaid(nodes: Nodes) -> np.ndarray:
    """[N] the nodes in a dialog that is out of the flow, or in a fixed box that hides other text."""
    position, tree = np.array(nodes.position), nodes.tree
    fixed = (position == "fixed") & (nodes.host < 0)
    characters = tree.total(nodes.characters)
    in_flow = (nodes.characters > 0) & ~tree.spread(fixed, np.logical_or)
    words = nodes.box[in_flow]
    found = np.zeros(len(nodes), bool)
    # One that holds most of the text is the page itself.
    for row in np.flatnonzero(
        (fixed | (position == "absolute")) & (characters > 0) & (2 * characters < characters[0])
    ):
        if nodes.tag[row] == "dialog" or nodes.attributes[row].get("role") in ("dialog", "alertdialog"):
            found[row] = True
        elif fixed[row]:
            inside = slice(row, tree.end[row])
            painted = nodes.box[inside][nodes.visible[inside] & (nodes.background[inside, 3] > 64)]
            if len(painted):
                box = painted[areas(painted).argmax()]
                header = box[1] < _HEADER and box[3] - box[1] <= 2 * _HEADER
                found[row] = not header and (2 * areas(intersection(words, box)) > areas(words)).any()
    return tree.spread(found, np.logical_or)
