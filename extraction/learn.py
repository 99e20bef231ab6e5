"""From rendered pages to a rule that has passed a test on a page that it was not derived from."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..data.content.document import Document
from ..data.content.subtrees import BLOCK_TAGS
from ..evaluation.shingles import shingle_score
from .apply import Cut
from .content import MainContent
from .derive import NAMED, derive
from .names import own_names
from .rule import Checks, Rule
from .sample import DROPPED, HIDDEN, KEPT, SiteSample, tally

_MIN_F1 = 0.97  # shingle F1 against the network, on the page that tests a rule
_MIN_FIT = 0.9  # F1 by words, from which a stored page counts as one that the rule reproduces
_SIMILAR = 0.45  # similarity below which two pages have different templates
_NEAR = 0.75  # of the best similarity
_PEERS = 12
_MARKS = 16


class LearnedRule(NamedTuple):
    rule: Rule
    score: float  # on the page that tested it
    samples: list[int]  # the stored pages that it reproduces


def peers_of(sample: SiteSample, stored: dict[int, SiteSample]) -> list[dict[int, SiteSample]]:
    """Groups of other pages that may have the template of `sample`, the likeliest first.

    They are the most alike, all that are alike, and the latest two, in case the site has just changed.
    """
    scores = {key: sample.similarity(other) for key, other in stored.items() if not sample.is_copy_of(other)}
    alike = sorted(key for key, score in scores.items() if score >= _SIMILAR)
    near = [key for key in alike if scores[key] >= _NEAR * max(scores.values())]
    groups = dict.fromkeys(map(tuple, (near[-_PEERS:], alike[-_PEERS:], near[-2:])))
    return [{key: stored[key] for key in group} for group in groups if len(group) > 1]


def learn(
    peers: dict[int, SiteSample],
    sample: SiteSample,
    document: Document,
    expected: MainContent,
    omit: list[str],
) -> LearnedRule | None:
    """Derive selectors from `peers`, and test them on `document`, of which the network made `expected`."""
    if not (derived := derive(list(peers.values()))):
        return None
    rule, costs = derived
    rule = rule.model_copy(update={"omit": omit})
    score = shingle_score(MainContent.of(Cut(rule, document)).text(omit), expected.text(omit)).f1
    cuts = {key: Cut(rule, peer.document) for key, peer in peers.items()}
    agreeing = [key for key, cut in cuts.items() if _fit(cut, peers[key]) >= _MIN_FIT]
    if score < _MIN_F1 or len(agreeing) < max(2, len(peers) / 2):
        return None
    checks = _checks([*(cuts[key] for key in agreeing), Cut(rule, sample.document)], costs)
    marks = _marks([*(peers[key] for key in agreeing), sample])
    return LearnedRule(rule.model_copy(update={"marks": marks, "checks": checks}), score, agreeing)


def _fit(cut: Cut, sample: SiteSample) -> float:
    wanted = tally(sample.table, KEPT).sum() + sample.scripted
    return 2 * tally(cut.table, KEPT).sum() / max(tally(cut.table, KEPT + DROPPED + HIDDEN).sum() + wanted, 1)


def _marks(samples: list[SiteSample]) -> list[str]:
    """The outermost names that every page has around its content."""
    table = samples[-1].table
    common = set.intersection(*(sample.frame for sample in samples)) - {"body"}
    marks: dict[str, None] = {}
    for row in np.argsort(table.tree.depth, kind="stable").tolist():
        if table.tag[row] in BLOCK_TAGS and (
            names := [name for name in own_names(table, row) if name in common]
        ):
            marks[names[0]] = None
    return list(marks)[:_MARKS]


def _checks(cuts: list[Cut], costs: dict[str, float]) -> Checks:
    """Bounds that hold for all of `cuts`, with room for pages that differ as pages of one template do."""
    rule, matches = cuts[0].rule, {}
    for selector, cost in costs.items():
        counts = [cut.matches(selector) for cut in cuts]
        steady = len(set(counts)) == 1
        # A selector that names no element could take in any text, so it may not match more than it did.
        bounded = max(counts) == 1 if selector in rule.keep else cost >= NAMED and max(counts) <= 2
        least = min(*counts, 1) if steady or selector in rule.keep else 0
        if least or bounded:
            matches[selector] = (least, max(counts) if bounded else None)
    names, unwanted = Counter[str](), set[str]()
    for cut in cuts:
        kept = cut.table.tree.total(tally(cut.table, KEPT))
        names.update({name for row, part in cut.parts.items() if kept[row] for name in part})
        left = (part for row, part in cut.parts.items() if not kept[row] and cut.table.words_under(row))
        unwanted.update(*left)
    outside = [cut.outside_words for cut in cuts]
    return Checks(
        matches=matches,
        min_words=max(min(min(cut.words for cut in cuts) // 3, 40), 1),
        max_link_density=round(min(max(0.2, *(cut.link_density for cut in cuts)) + 0.3, 1), 2),
        max_outside_words=max(outside) + 2 * (max(outside) - min(outside)) + 30,
        max_holes=_if_steady({cut.holes for cut in cuts}),
        max_scripts=_if_steady({cut.document.scripts for cut in cuts}),
        parts=sorted(names),
        unwanted=sorted(unwanted - names.keys()),
        closed=1 not in names.values(),
    )


def _if_steady(counts: set[int]) -> int | None:
    """A count that differs from page to page tells nothing."""
    return counts.pop() if len(counts) == 1 else None
