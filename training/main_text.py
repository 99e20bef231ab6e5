"""Labels for a page whose main text is known: a network's blocks, put right where they disagree with it."""

import numpy as np

from ..data.blocks import block_from_nodes, region_of
from ..data.errors import PagecutError
from ..data.locators import resolve
from ..data.nodes import CONTROL_TAGS, Nodes
from ..data.segmentation import Segmentation
from ..evaluation.shingles import shingles, words_of
from ..inference.baselines.classic import subtrees_of
from ..model.trees.skeleton import dom_skeleton

ARTICLE_FILE, THREAD_FILE = "main.txt", "posts.txt"
_RUN = 4  # words in a row that must be in the main text
_FOUND = 0.8  # of the main text must be on the page, and not much more
_ASIDE = 40  # words; fewer between two parts of an article, without links, are its caption or the like


def corrected(result: Segmentation, text: str, is_thread: bool) -> Segmentation:
    """An article's body becomes blocks of its own. Of a thread's blocks, only role and importance change."""
    assert result.page
    nodes = result.page.require_nodes("labelling by main text")
    words, main = _words_in_text(nodes, text)
    skeleton = dom_skeleton(nodes, result.page.scale)
    if not skeleton or not _FOUND < main.sum() / max(len(words_of(text)), 1) < 1 / _FOUND:
        raise PagecutError("its main text is not what the page shows")
    owner, facts = np.full(len(nodes), -1), []
    for region in result.regions:
        for block in region.blocks:
            for row in resolve(nodes, block.nodes):
                owner[row : nodes.tree.end[row]] = len(facts)
            facts.append((region.role, block.role, block.importance))
    leaves = skeleton.outer[skeleton.tree.is_leaf]
    owner = nodes.tree.gather(owner, np.maximum)[leaves]
    words, main, linked = nodes.tree.total(
        np.stack([words, main, words * nodes.inside({"a", *CONTROL_TAGS})], 1)
    )[leaves].T
    for index, (region, role, importance) in enumerate(facts):
        held, total = main[owner == index].sum(), words[owner == index].sum()
        if is_thread and role != "title" and (held > 0.3 * total or held > 0.05 * main.sum()):
            facts[index] = "main", role if role == "text" else "comments", 3
        elif importance == 3 and role != "title":
            facts[index] = region, None if role == "text" else role, 2
    if not is_thread:
        is_headline = nodes.inside({"h1"})[skeleton.inner[skeleton.tree.is_leaf]]
        for first, last in _bodies(np.flatnonzero((2 * main > words) & ~is_headline), words, linked):
            owner[first : last + 1] = len(facts)
            facts.append(("main", "text", 3))
    groups = subtrees_of(nodes, [leaves[owner == index].tolist() for index in range(-1, len(facts))])[1:]
    regions = [
        region_of([block_from_nodes(nodes, rows, role=role, importance=importance)], region)
        for rows, (region, role, importance) in zip(groups, facts, strict=True)
        if rows
    ]
    return Segmentation.of(result.page, regions)


def _words_in_text(nodes: Nodes, text: str) -> tuple[np.ndarray, np.ndarray]:
    """[N] how many words each node has, and how many of them are in a run that `text` has too."""
    found = [
        (row, word) for row in np.flatnonzero(nodes.characters).tolist() for word in words_of(nodes.text[row])
    ]
    rows, words, known = (
        np.array([row for row, _ in found], int),
        [word for _, word in found],
        shingles(text, _RUN),
    )
    starts = [tuple(words[index : index + _RUN]) in known for index in range(len(words))]
    covered = np.convolve([*starts, 0], np.ones(_RUN))[: len(words)] > 0
    return np.bincount(rows, minlength=len(nodes)), np.bincount(rows, covered, len(nodes))


def _bodies(main: np.ndarray, words: np.ndarray, linked: np.ndarray) -> list[tuple[int, int]]:
    """The first and last leaf of each stretch of the article. A short one is a teaser that quotes it."""
    stretches: list[tuple[int, int]] = []
    for leaf in main.tolist():
        between = slice(stretches[-1][1] + 1 if stretches else 0, leaf)
        if (
            stretches
            and words[between].sum() < _ASIDE
            and linked[between].sum() <= max(0.4 * words[between].sum(), 2)
        ):
            stretches[-1] = stretches[-1][0], leaf
        else:
            stretches.append((leaf, leaf))
    return [(a, b) for a, b in stretches if (words - linked)[a : b + 1].sum() >= 15]
