"""Where each node lies with respect to the page's subject: its headline and its prose."""

import numpy as np

from ...data.tree import Tree
from ..columns import Named, prefixed
from .markup import characters_of


def subject_features(tree: Tree, markup: Named) -> Named:
    rows, leaf = np.arange(len(tree)), tree.is_leaf
    prose = characters_of(markup) * markup["prose"] * leaf
    share = prose / (prose.sum() + 200)
    held, before = tree.total(share), np.cumsum(share) - share
    headline = int(np.where(leaf, markup["largest_font"] + (markup["h1"] > 0), -np.inf).argmax())
    body = int(np.flatnonzero(held >= 0.6 * held[0])[-1])  # the smallest subtree with most of the prose

    def towards(anchor: int) -> Named:
        holds = (rows <= anchor) & (anchor < tree.end)
        common = tree.nearest(holds)
        steps = np.stack([depth - tree.depth[common] for depth in (tree.depth, tree.depth[anchor])], 1)
        return {
            "holds": holds,
            "after": rows > anchor,
            "common_prose": held[common],
            "steps": np.log1p(steps),
        }

    return {
        "prose_held": np.sqrt(held),
        "prose_before": before,
        "prose_after": held[0] - before - held,
        "prose_from_headline": np.abs(before - before[headline]),
        **prefixed("headline", towards(headline)),
        **prefixed("body", towards(body)),
    }
