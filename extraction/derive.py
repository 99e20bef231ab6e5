"""Choosing the selectors that best reproduce the network's labels for some pages of one template."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ..data.content.subtrees import BLOCK_TAGS
from ..data.nodes import TEXT
from .names import selectors_for, sounds_like_boilerplate
from .rule import Rule, SiteStyles
from .sample import DISPLAY, DROPPED, HIDDEN, KEPT, TEASER, SiteSample, tally

NAMED = 3  # a selector that costs less than this has a name for the element itself
_CANDIDATES = 250  # of each kind
_SELECTORS = 16
_PURE = 0.8  # share of an element's words that must have one label
_PRICE = 0.0004  # F1 that a unit of a selector's cost is worth, between two whole rules
_PIECEMEAL = 40  # the cost of each selector to keep, beyond a container and its title
_SHARPNESS = 4  # so that fitting most pages closely beats fitting all, mistakes included, loosely
_ROUNDING = 1e-9


class _Candidate(NamedTuple):
    selector: str
    cost: float
    covers: np.ndarray  # [pieces]


def derive(samples: list[SiteSample], styles: SiteStyles) -> tuple[Rule, dict[str, float]] | None:
    """A rule without marks or checks, and the cost of each of its selectors."""
    search = _Search(samples)
    tried = [search.grow(container) for container in search.containers]
    if not tried:
        return None
    _, keep, drop = max(tried, key=lambda result: result[0])
    looks = _looks(samples)
    fields = {
        "keep": [one.selector for one in keep],
        "drop": [one.selector for one in drop],
        "styles": styles,
    }
    rule = Rule.of(fields | {line: looks.pop(line, []) for line in ("block", "inline")} | {"traits": looks})
    return rule, {one.selector: one.cost for one in (*keep, *drop)}


class _Search:
    """Greedy search from each possible container. A piece is all the text that no candidate tells apart."""

    def __init__(self, samples: list[SiteSample]) -> None:
        # [3, rows] for each page: the words that were kept, dropped and hidden.
        weights = [
            np.stack([tally(one.table, label) for label in (KEPT, DROPPED + TEASER, HIDDEN)])
            for one in samples
        ]
        kinds = _propose(samples, weights)
        selectors = list({selector: 0 for kind in kinds for selector in kind})
        found = [[_cover(sample, selector) for sample in samples] for selector in selectors]
        counts = {name: [count for _, count in pages] for name, pages in zip(selectors, found, strict=True)}
        everything = np.concatenate(weights, 1)
        leaves = everything.any(0)
        page = np.repeat(np.arange(len(samples)), [len(one.table) for one in samples])[leaves]
        covers = np.array([np.concatenate([mask for mask, _ in pages])[leaves] for pages in found])
        covers = covers.reshape(len(selectors), len(page))
        numbers: dict[bytes, int] = {}
        piece = np.array(
            [numbers.setdefault(key.tobytes(), len(numbers)) for key in np.packbits(covers, 0).T], int
        )
        self.weights = np.zeros((3, len(numbers), len(samples)))  # [label, piece, page]
        for label, values in enumerate(everything[:, leaves]):
            np.add.at(self.weights[label], (piece, page), values)
        self.wanted = self.weights[0].sum(0) + [sample.scripted for sample in samples]
        by_piece = dict(zip(selectors, covers[:, np.unique(piece, return_index=True)[1]], strict=True))

        containers, additions, drops = kinds
        # A container is one element of nearly every page. Several are a sign of its content's own markup.
        containers = {
            selector: cost + 8 * (max(counts[selector]) > 1)
            for selector, cost in containers.items()
            if np.count_nonzero(counts[selector]) >= max(2, len(samples) / 2)
        }
        self.containers, self.additions, self.drops = (
            _cheapest(kind, by_piece) for kind in (containers, additions, drops)
        )

    def scores(self, chosen: np.ndarray) -> np.ndarray:
        """[..., pages] the F1 of taking the `chosen` [..., pieces]."""
        return 2 * (chosen @ self.weights[0]) / np.maximum(chosen @ self.weights.sum(0) + self.wanted, 1)

    def grow(self, container: _Candidate) -> tuple[float, list[_Candidate], list[_Candidate]]:
        keep, drop = [container], []
        inside, outside = container.covers, np.zeros_like(container.covers)
        moves = [*self.additions, *self.drops]
        while moves and len(keep) + len(drop) < _SELECTORS:
            now = inside & ~outside
            after = np.array(
                [(inside | one.covers) & ~outside for one in self.additions]
                + [now & ~one.covers for one in self.drops]
            )
            gains = self.scores(after) - self.scores(now)
            better, worse = (gains > _ROUNDING).sum(1), (gains < -_ROUNDING).sum(1)
            # One page is no proof, as the network may have erred. It is, of what cannot be seen at all.
            unseen = ((now & ~after) @ self.weights[:2].sum((0, 2))) == 0
            plain = [one.cost < NAMED for one in moves]
            sounds = [sounds_like_boilerplate(one.selector.rpartition(" ")[2]) for one in moves]
            obvious = (np.arange(len(moves)) >= len(self.additions)) & plain & (unseen | sounds)
            proven = (better >= np.where(obvious, 1, 2)) & (better > 2 * worse)
            # Of two moves that gain about the same, the one with the plainer selector.
            value = np.where(proven, gains.mean(1), 0) * 0.6 ** np.array([one.cost for one in moves])
            if value[best := int(value.argmax())] <= _ROUNDING:
                break
            if best < len(self.additions):
                keep.append(moves[best])
                inside = inside | moves[best].covers
            else:
                drop.append(moves[best])
                outside = outside | moves[best].covers
        # Naming the content's parts one by one would lose any part that these pages happen to lack.
        price = sum(one.cost * (1 if one.cost < NAMED else 4) for one in keep) + sum(one.cost for one in drop)
        price += _PIECEMEAL * max(len(keep) - 2, 0)
        fit = (self.scores(inside & ~outside) ** _SHARPNESS).mean() / _SHARPNESS
        return float(fit) - _PRICE * price, keep, drop


def _propose(samples: list[SiteSample], weights: list[np.ndarray]) -> list[dict[str, float]]:
    """Selectors, with their costs, for containers, for what to keep beside them, and for what to drop."""
    costs: dict[str, float] = {}
    masses: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for sample, weight in zip(samples, weights, strict=True):
        table = sample.table
        kept, dropped, hidden = table.tree.total(weight.T).T
        total = kept + dropped + hidden
        element = np.array(table.tag) != TEXT
        element[0] = False
        good, bad = (element & (total > 0) & (part >= _PURE * total) for part in (kept, total - kept))
        holds = element & (kept > 0.5 * kept[0])
        parent = table.tree.parent
        named = np.array([bool(attributes) for attributes in table.attributes])
        kinds = holds, good & ~good[parent], bad & ((kept[parent] > 0) | (named & (kept[parent[parent]] > 0)))
        for mass, kind in zip(masses, kinds, strict=True):
            shares: Counter[str] = Counter()
            rows = np.flatnonzero(kind)
            for row in rows[np.argsort(-total[rows], kind="stable")][:_CANDIDATES].tolist():
                for selector, cost in selectors_for(table, row).items():
                    costs[selector] = cost
                    shares[selector] += total[row] / total[0]
            # First by the number of pages that suggest it.
            mass.update({selector: 1 + min(share, 1) / costs[selector] for selector, share in shares.items()})
    return [{selector: costs[selector] for selector, _ in mass.most_common(_CANDIDATES)} for mass in masses]


def _cover(sample: SiteSample, selector: str) -> tuple[np.ndarray, int]:
    """[rows] what lies in the selector's matches, and how many those are."""
    table = sample.table
    mask = np.zeros(len(table), bool)
    rows = [
        table.rows[node.mem_id] for node in sample.document.select([selector]) if node.mem_id in table.rows
    ]
    for row in rows:
        mask[row : table.ends[row]] = True
    return mask, len(rows)


def _cheapest(costs: dict[str, float], covers: dict[str, np.ndarray]) -> list[_Candidate]:
    """One candidate for each distinct cover."""
    distinct: dict[bytes, _Candidate] = {}
    for selector in sorted(costs, key=lambda selector: (costs[selector], len(selector), selector)):
        distinct.setdefault(
            covers[selector].tobytes(), _Candidate(selector, costs[selector], covers[selector])
        )
    return list(distinct.values())


def _looks(samples: list[SiteSample]) -> dict[str, list[str]]:
    """Selectors for the kept elements that were shown against their tags: as blocks, struck and so on."""
    odd: dict[str, dict[tuple[int, int], dict[str, float]]] = defaultdict(dict)
    for number, sample in enumerate(samples):
        table = sample.table
        for row in np.flatnonzero(table.tree.total(tally(table, KEPT))).tolist():
            usual = "block" if table.tag[row] in BLOCK_TAGS else "inline"
            for shown in table.attributes[row].get(DISPLAY, "").split():
                if shown != usual and len(odd[shown]) < _CANDIDATES:
                    odd[shown][number, row] = selectors_for(table, row)
    chosen: dict[str, list[str]] = {}
    for shown, waiting in odd.items():
        costs = {
            name: cost for names in waiting.values() for name, cost in names.items() if "#" not in name[:1]
        }
        counts = Counter(name for names in waiting.values() for name in names)
        for name in sorted(costs, key=lambda name: (-counts[name], costs[name], name))[: 4 * _SELECTORS]:
            covered = [key for key, names in waiting.items() if name in names]
            others = f':is({name})[{DISPLAY}]:not([{DISPLAY}~="{shown}"])'
            if covered and not any(sample.document.has(others) for sample in samples):
                chosen.setdefault(shown, []).append(name)
                for key in covered:
                    del waiting[key]
    return chosen
