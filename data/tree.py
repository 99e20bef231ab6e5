"""A tree stored as an array of parents, with passes that handle one level at a time."""

from functools import cached_property

import numpy as np


class Tree:
    """Nodes in preorder: node 0 is the root, whose parent is -1, and every subtree is a run of indices."""

    def __init__(self, parent: np.ndarray) -> None:
        self.parent = parent

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def depth(self) -> np.ndarray:
        depth = [0] * len(self)
        for node, parent in enumerate(self.parent.tolist()):
            if parent >= 0:
                depth[node] = depth[parent] + 1
        return np.array(depth, np.int32)

    @cached_property
    def levels(self) -> list[np.ndarray]:
        """The nodes at depth 1, 2 and so on."""
        order = np.argsort(self.depth, kind="stable")
        return np.split(order, np.cumsum(np.bincount(self.depth))[:-1])[1:]

    @cached_property
    def end(self) -> np.ndarray:
        """Node i's subtree is `range(i, end[i])`."""
        end, parent = list(range(1, len(self) + 1)), self.parent.tolist()
        for node in range(len(end) - 1, 0, -1):
            if end[node] > end[above := parent[node]] and above >= 0:
                end[above] = end[node]
        return np.array(end, np.int64)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.end == np.arange(1, len(self) + 1)

    @cached_property
    def first_leaf(self) -> np.ndarray:
        """The first leaf of each node's subtree."""
        leaves = np.flatnonzero(self.is_leaf)
        return leaves[np.searchsorted(leaves, np.arange(len(self)))]

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in range(len(self))]
        for node, parent in enumerate(self.parent.tolist()):
            if parent >= 0:
                children[parent].append(node)
        return children

    @cached_property
    def previous(self) -> np.ndarray:
        """Each node's previous sibling, or -1."""
        order = np.argsort(self.parent, kind="stable")
        follows = self.parent[order[1:]] == self.parent[order[:-1]]
        previous = np.full(len(self), -1)
        previous[order[1:][follows]] = order[:-1][follows]
        return previous

    def gather(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Combine `values` [N, ...] over each node's subtree."""
        values = values.copy()
        for level in reversed(self.levels):
            parents, starts = np.unique(self.parent[level], return_index=True)
            values[parents] = combine(values[parents], combine.reduceat(values[level], starts))
        return values

    def spread(self, values: np.ndarray, combine: np.ufunc) -> np.ndarray:
        """Combine `values` [N, ...] over each node and its ancestors."""
        values = values.copy()
        for level in self.levels:
            values[level] = combine(values[level], values[self.parent[level]])
        return values

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum `values` [N, ...] over each node's subtree."""
        running = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, 0, np.float64)])
        return running[self.end] - running[:-1]

    def bounds(self, boxes: np.ndarray) -> np.ndarray:
        """The bounding box of `boxes` [N, 4] over each node's subtree."""
        flip = np.array([-1, -1, 1, 1], boxes.dtype)
        return self.gather(boxes * flip, np.maximum) * flip

    def nearest(self, marked: np.ndarray) -> np.ndarray:
        """For each node, the closest of itself and its ancestors that is marked, or -1."""
        return self.spread(np.where(marked, np.arange(len(self)), -1), np.maximum)

    def select(self, keep: np.ndarray) -> "Tree":
        """The tree of the kept nodes, each under its closest kept ancestor."""
        above = np.append(self.nearest(keep), -1)[self.parent[keep]]
        return Tree(np.append(np.cumsum(keep) - 1, -1)[above])
