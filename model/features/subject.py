"""Where each node lies with respect to the page's subject: its headline and its prose."""

import numpy as np

from ...data.tree import Tree
from .markup import CHARACTERS, H1, LARGEST_FONT, PROSE

SUBJECT_FEATURES = 14


def subject_features(tree: Tree, markup: np.ndarray) -> np.ndarray:
    """[N, SUBJECT_FEATURES] from the `markup_features` of a skeleton's `tree`."""
    rows, markup = np.arange(len(tree)), markup.astype(np.float64)
    leaf = tree.is_leaf
    prose = np.expm1(2 * markup[:, CHARACTERS]) * markup[:, PROSE] * leaf
    share = prose / (prose.sum() + 200)
    held, before = tree.total(share), np.cumsum(share) - share
    headline = int(np.where(leaf, markup[:, LARGEST_FONT] + (markup[:, H1] > 0), -np.inf).argmax())
    body = int(np.flatnonzero(held >= 0.6 * held[0])[-1])  # the smallest subtree with most of the prose
    columns = [np.sqrt(held), before, held[0] - before - held, np.abs(before - before[headline])]
    for anchor in (headline, body):
        holds = (rows <= anchor) & (anchor < tree.end)
        common = tree.nearest(holds)
        columns += [holds, rows > anchor, held[common]]
        columns += [np.log1p(depth - tree.depth[common]) for depth in (tree.depth, tree.depth[anchor])]
    return np.column_stack(columns)
