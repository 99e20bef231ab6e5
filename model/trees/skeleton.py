"""The tree whose siblings the node head cuts apart: from the DOM here, or from ink in `ink.py`."""

from dataclasses import dataclass

import numpy as np

from ...data.boxes import NOWHERE
from ...data.leaves import content_nodes
from ...data.nodes import HEADING_TAGS, Nodes
from ...data.tree import Tree
from ..declaration import Kind

# No block ends inside one of these, unless it is a wrapper that holds a good part of the page.
_ATOMS = HEADING_TAGS | {"a", "button", "label", "p", "pre", "code"}
_ATOM_LEAVES = 12


@dataclass(frozen=True)
class Skeleton:
    """A tree in which every node holds content and every inner node has two or more children."""

    tree: Tree
    box: np.ndarray  # [N, 4] CSS pixels, with padding and backgrounds
    content: np.ndarray  # [N, 4] CSS pixels, around the text, images and controls alone
    kind: Kind

    def __len__(self) -> int:
        return len(self.tree)

    @property
    def across(self) -> np.ndarray:
        """[N, 4] the sides that no sibling of a node faces, where siblings lie in one row or one column."""
        first = self.tree.parent + 1
        second = self.content[self.tree.end[first] % len(self)]
        stacked = second[:, 1] >= self.content[first, 3]
        return stacked[:, None] == [True, False, True, False]

    @property
    def in_line(self) -> np.ndarray:
        """[N] the nodes of ink whose children carry on the row or column of their siblings."""
        stacked = self.across[:, 0]
        return (
            (stacked == np.roll(stacked, -1))
            & ~self.tree.is_leaf
            & (self.tree.parent >= 0)
            & (self.kind == "ink")
        )


@dataclass(frozen=True)
class DomSkeleton(Skeleton):
    """Each node stands for a chain of DOM nodes that wrap the same content."""

    outer: np.ndarray  # [N] row of the chain's outermost node
    inner: np.ndarray  # [N] row of its innermost


def dom_skeleton(nodes: Nodes, scale: float) -> DomSkeleton | None:
    """None for a page that shows nothing."""
    tree = nodes.tree
    content = content_nodes(nodes)
    count = tree.total(content)
    if not count[0]:
        return None
    block_level = np.zeros_like(content)
    block_level[nodes.parent[content & (nodes.parent >= 0)]] = True
    block_level &= np.array([not display.startswith("inline") for display in nodes.display])
    atom = content | (nodes.is_tag(_ATOMS) & ((count <= _ATOM_LEAVES) | (tree.total(block_level) <= 1)))
    under_atom = np.append(tree.spread(atom, np.logical_or), False)[nodes.parent]
    holds = (count > 0) & ~under_atom
    branches = np.bincount(nodes.parent[1:][holds[1:]], minlength=len(nodes))
    inner = np.flatnonzero(holds & (branches != 1))
    starts = holds & (np.append(branches, 0)[nodes.parent] != 1)
    outer = np.flatnonzero(starts)
    tight = tree.bounds(np.where(content[:, None], nodes.box, NOWHERE))
    return DomSkeleton(
        tree.select(starts), nodes.extent[outer] / scale, tight[outer] / scale, "dom", outer, inner
    )
