"""The node head's two inputs of whole numbers: each node's tokens, and its relatives."""

from collections.abc import Sequence

import numpy as np

from ...data.tree import Tree

TOKEN_SLOTS = 20
NO_TOKENS = np.zeros((0, 2), np.uint32)


def token_slots(tokens: np.ndarray, vocabulary: np.ndarray | Sequence[int], count: int) -> np.ndarray:
    """[count, TOKEN_SLOTS] places in the sorted `vocabulary`, from 1, of each node's tokens; 0 for none."""
    nodes, hashes = tokens[np.isin(tokens[:, 1], vocabulary)].astype(np.int64).T
    slot = np.arange(len(nodes)) - np.searchsorted(nodes, nodes)
    fits = slot < TOKEN_SLOTS
    slots = np.zeros((count, TOKEN_SLOTS), np.int64)
    slots[nodes[fits], slot[fits]] = np.searchsorted(vocabulary, hashes[fits]) + 1
    return slots


def links(tree: Tree) -> np.ndarray:
    """[N, 8] each node's parent, siblings before and after, first and last child, first leaf, root and end.

    A missing relative is -1.
    """
    rows = np.arange(len(tree))
    following, last = np.full(len(tree) + 1, -1), np.full(len(tree) + 1, -1)
    following[tree.previous] = rows
    np.maximum.at(last, tree.parent, rows)
    first = np.where(tree.is_leaf, -1, rows + 1)
    leaf = tree.first_leaf  # often a heading
    return np.stack(
        [tree.parent, tree.previous, following[:-1], first, last[:-1], leaf, rows * 0, tree.end], 1
    )
