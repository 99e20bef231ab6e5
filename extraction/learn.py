"""From rendered pages to a rule that has passed a test on a page that it was not derived from."""

from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

import numpy as np

from ..data.content.document import Document
from ..data.content.reader import readable
from ..data.content.subtrees import BLOCK_TAGS
from ..evaluation.shingles import shingle_score
from .apply import Cut
from .content import MainContent
from .derive import NAMED, derive
from .names import own_names
from .rule import Checks, Rule, SiteStyles, Style
from .sample import DROPPED, HIDDEN, KEPT, TEASER, SiteSample, tally

_EXACT = 0.97  # shingle F1 against the network, on the page that tests a rule
_ROUGH = 0.8  # the same, where the network itself wavers from page to page
_USUAL_FIT = 0.95  # F1 by words that the median sample must then have
_MIN_FIT = 0.9  # and from which a sample counts as one that the rule reproduces
_PART_WORDS = 3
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
    others = {key: other for key, other in stored.items() if not sample.is_copy_of(other)}
    # Under another version of a style sheet, other text may show. A query that always differs is no version.
    queries = _queries([*others.values(), sample])
    versions = {name: query for name, query in sample.sheets.items() if len({*queries[name][-3:]}) < 3}
    scores = {
        key: sample.similarity(other)
        for key, other in others.items()
        if all(other.sheets.get(name, query) == query for name, query in versions.items())
    }
    alike = sorted(key for key, score in scores.items() if score >= _SIMILAR)
    near = [key for key in alike if scores[key] >= _NEAR * max(scores.values())]
    groups = dict.fromkeys(map(tuple, (near[-_PEERS:], alike[-_PEERS:], near[-2:])))
    return [{key: stored[key] for key in group} for group in groups if len(group) > 1]


def learn(
    peers: dict[int, SiteSample], sample: SiteSample, document: Document, own: set[Style], expected: str
) -> LearnedRule | None:
    """Derive selectors from `peers`, and test them on `document`, whose text by the network is `expected`.

    A network that takes a small part on one page and leaves it on the next fails every exact test. So a near
    miss is enough, if a rule derived from all the pages then fits most of them closely.
    """
    pages = [*peers.values(), sample]
    styles = _styles(pages)
    if not (derived := derive(pages[:-1], styles)):
        return None
    score = shingle_score(MainContent.of(Cut(derived[0], document, own)).text(), expected).f1
    if score < _ROUGH or not (derived := derived if score >= _EXACT else derive(pages, styles)):
        return None
    rule, costs = derived
    cuts = [Cut(rule, page.document, page.proven) for page in pages]
    fits = [_fit(cut, page) for cut, page in zip(cuts, pages, strict=True)]
    agreeing = {at: key for at, key in enumerate(peers) if fits[at] >= _MIN_FIT}
    # Words that scripts write are no slip of the network's: every page would lose them.
    is_close = (
        fits[-1] >= _MIN_FIT and median(fits) >= _USUAL_FIT and not median(one.scripted for one in pages)
    )
    if len(agreeing) < max(2, len(peers) / 2) or not (score >= _EXACT or is_close):
        return None
    seen = [pages[at] for at in (*agreeing, -1)]
    checks = _checks([cuts[at] for at in (*agreeing, -1)], costs, seen)
    return LearnedRule(
        rule.model_copy(update={"marks": _marks(seen), "checks": checks}), score, [*agreeing.values()]
    )


def _fit(cut: Cut, sample: SiteSample) -> float:
    table = cut.table
    shown = readable(table.nodes(""))
    wanted = tally(sample.table, KEPT).sum() + sample.scripted
    taken = tally(table, KEPT + DROPPED + TEASER + HIDDEN)[shown].sum()
    return 2 * tally(table, KEPT)[shown].sum() / max(taken + wanted, 1)


def _styles(samples: list[SiteSample]) -> SiteStyles:
    linked, proven, inert = (
        set[Style]().union(*(getattr(one, name) for one in samples)) for name in ("linked", "proven", "inert")
    )
    known = {name: seen[0] if len({*seen}) == 1 else None for name, seen in _queries(samples).items()}
    return SiteStyles(
        sheets=known, linked=sorted(linked - inert), proven=sorted(proven - inert), inert=sorted(inert)
    )


def _queries(samples: list[SiteSample]) -> dict[str, list[str]]:
    """Those under which each style sheet was linked, in order."""
    queries = defaultdict[str, list[str]](list)
    for name, query in (pair for one in samples for pair in one.sheets.items()):
        queries[name].append(query)
    return queries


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


def _checks(cuts: list[Cut], costs: dict[str, float], samples: list[SiteSample]) -> Checks:
    """Bounds that hold for all of `cuts`, with room for pages that differ as pages of one template do."""
    rule, matches = cuts[0].rule, {}
    for selector, cost in costs.items():
        counts = [cut.matches(selector) for cut in cuts]
        steady = len(set(counts)) == 1
        # A selector that names no element could take in any text, so it may not match more than it did.
        bounded = max(counts) == 1 if selector in rule.keep else cost >= NAMED and max(counts) <= 2
        # A dropped part that is missing may be there under another name, which matters if it has words.
        needed = selector in rule.keep or (steady and _dropped_words(cuts[0], selector) >= _PART_WORDS)
        least = min(*counts, 1) if needed else 0
        if least or bounded:
            matches[selector] = (least, max(counts) if bounded else None)
    names, unwanted = Counter[str](), set[str]()
    for cut in cuts:
        table = cut.table
        kept = table.tree.total(tally(table, KEPT))
        extra = table.tree.total(tally(table, DROPPED + TEASER + HIDDEN) * readable(table.nodes("")))
        names.update(
            {name for row, part in cut.parts.items() if kept[row] or not extra[row] for name in part}
        )
        unwanted.update(*(part for row, part in cut.parts.items() if extra[row] and not kept[row]))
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
        embeds=sorted(set[str]().union(*(sample.embeds for sample in samples))),
    )


def _dropped_words(cut: Cut, selector: str) -> int:
    return sum(node.text().count(DROPPED) for node in cut.document.select([selector]))


def _if_steady(counts: set[int]) -> int | None:
    """A count that differs from page to page tells nothing."""
    return counts.pop() if len(counts) == 1 else None
