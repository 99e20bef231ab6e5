"""Choosing among the ways to divide a block into units, by how alike and how whole the units are."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...data.boxes import centres, sizes

WEIGHTS_FILE = Path(__file__).with_name("weights.json")  # written by benchmarks/fit_items.py
_KINDS = 24  # the rarer kinds of a block count as one
_LEVEL = 5  # CSS pixels by which edges may differ and still line up

Measures = dict[str, np.ndarray]  # each [D], a value for each division


class Marks(NamedTuple):
    """What a block shows: its texts, pictures and icons, whether from the DOM or from pixels."""

    box: np.ndarray  # [M, 4] CSS pixels
    kind: np.ndarray  # [M] the same number for marks that look the same
    size: np.ndarray  # [M] of the letters, in CSS pixels; 0 for what is no text
    is_picture: np.ndarray  # [M] and larger than an icon


class Divisions:
    """`labels` [D, M] has, for each division, the unit of each mark or -1. Each division has a unit."""

    def __init__(self, marks: Marks, labels: np.ndarray) -> None:
        self.marks, self.labels = marks, labels
        division, mark = np.nonzero(labels >= 0)
        keys = division * (int(labels.max()) + 1) + labels[division, mark]
        order = np.argsort(keys, kind="stable")
        opens = np.diff(keys[order], prepend=-1) > 0
        # The marks of all units of all divisions in one run, the unit of each, and where each unit starts.
        self._mark, self._unit, self._starts = mark[order], opens.cumsum() - 1, np.flatnonzero(opens)
        self.owner = division[order][self._starts]  # [U] the division of each unit
        self.count = np.bincount(self.owner)  # [D]
        self._firsts = self.count.cumsum() - self.count
        box = marks.box[self._mark]
        corners = np.minimum.reduceat(box[:, :2], self._starts), np.maximum.reduceat(box[:, 2:], self._starts)
        self.box = np.concatenate(corners, 1)  # [U, 4]

    def measures(self) -> Measures:
        count = self.count
        return {
            "units": np.log(count),
            "one": count == 1,
            "two": count == 2,
            **self._contents(),
            **self._shapes(),
        }

    def mean(self, values: np.ndarray) -> np.ndarray:
        """From [U] to [D]."""
        return np.bincount(self.owner, values) / self.count

    def total(self, values: np.ndarray) -> np.ndarray:
        """From [M] to [U]."""
        return np.bincount(self._unit, values[self._mark])

    def _unevenness(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By what factor, as a logarithm, the units differ from their mean: on average, and at most."""
        logs = np.log1p(values)
        off = np.minimum(np.abs(logs - self.mean(logs)[self.owner]), 2)
        return self.mean(off), np.maximum.reduceat(off, self._firsts)

    def _contents(self) -> Measures:
        marks, owner, units = self.marks, self.owner, len(self.owner)
        _, kind, frequency = np.unique(marks.kind, return_inverse=True, return_counts=True)
        kind = np.minimum(np.argsort(np.argsort(-frequency, kind="stable")), _KINDS - 1)[kind]
        kinds, own = int(kind.max()) + 1, kind[self._mark]
        changes = np.diff(own, prepend=-1) != 0  # the lines of one paragraph are one occurrence
        changes[self._starts] = True
        bag = np.bincount((self._unit * kinds + own)[changes], minlength=units * kinds).reshape(units, kinds)
        has = (bag > 0).astype(np.float32)
        holders = np.add.reduceat(has, self._firsts)  # [D, K]
        others = (holders[owner] - has) / np.maximum(self.count - 1, 1)[owner, None].astype(np.float32)
        shared, variety = (has * others).sum(1), has.sum(1)
        agreement = shared / (variety + others.sum(1) - shared)
        usual = (2 * holders > self.count[:, None])[:, kind]  # [D, M] whether most units have a mark's kind
        always_once = np.add.reduceat(bag == 1, self._firsts, dtype=np.int32) == self.count[:, None]
        opener = own[self._starts]
        openers = np.bincount(owner * kinds + opener, minlength=len(self.count) * kinds).reshape(-1, kinds)

        weight = np.sqrt(sizes(marks.box).prod(1)) + 1
        left_out = (self.labels < 0) * (weight / weight.sum())
        above = marks.box[:, 3] <= np.minimum.reduceat(self.box[:, 1], self._firsts)[:, None] + _LEVEL
        pictures = self.total(marks.is_picture)
        largest = np.maximum.reduceat(marks.size[self._mark], self._starts)
        titles = np.bincount(self._unit, changes & (marks.size[self._mark] == largest[self._unit]))
        uneven, odd = self._unevenness(self.total(weight))
        return {
            "agreement": self.mean(agreement),
            "least agreement": np.minimum.reduceat(agreement, self._firsts),
            "first agreement": agreement[self._firsts],
            "same opening": openers.max(1) / self.count,
            "kinds once in each": np.log1p(always_once.sum(1)) * (self.count > 1),
            "variety": self.mean(np.log(variety)),
            "plain": self.mean(variety == 1),
            "repeats within": self.mean(np.log(bag.sum(1) / variety)),
            "marks": self.mean(np.log(np.bincount(self._unit))),
            "left out": left_out.sum(1),
            "left above": (left_out * above).sum(1),
            "left alike": np.sqrt((left_out * usual).sum(1)),
            "pictures left": np.log1p(((self.labels < 0) & marks.is_picture).sum(1)),
            "one picture": self.mean(pictures == 1),
            "more pictures": self.mean(pictures > 1),
            "no text": self.mean(largest == 0),
            "titles": self.mean(np.log(np.maximum(titles, 1))),
            "odd letters": self._unevenness(largest)[1],
            "uneven ink": uneven,
            "odd ink": odd,
        }

    def _shapes(self) -> Measures:
        box, (width, height) = self.box, sizes(self.box).T
        # Each unit beside the one before it; the first of a division, beside the second.
        other = np.arange(len(box)) - 1
        other[self._firsts] = self._firsts + (self.count > 1)
        near, several = box[other], self.count > 1
        gaps = np.maximum(near[:, :2] - box[:, 2:], box[:, :2] - near[:, 2:])  # [U, 2] across and down
        gap, beside = np.log1p(np.maximum(gaps.max(1), 0)), gaps[:, 1] < 0
        shift = np.abs(centres(near) - centres(box))
        edges = np.abs(near - box)
        level = np.minimum(edges[:, :2], shift).min(1) <= _LEVEL
        wraps = ~beside & (self.mean(beside) > 0)[self.owner]
        pitch = np.where(beside, np.minimum(shift[:, 0], edges[:, 0]), edges[:, 1])
        pitch = np.where(wraps, pitch[self._firsts][self.owner], pitch)
        widths, heights = self._unevenness(width), self._unevenness(height)
        return {
            "uneven widths": widths[0],
            "odd width": widths[1],
            "uneven heights": heights[0],
            "odd height": heights[1],
            "uneven pitch": self._unevenness(pitch)[0],
            "width": self.mean(np.log1p(width)) - 5,
            "height": self.mean(np.log1p(height)) - 5,
            "one line": self.mean(height < 28),
            "lined up": self.mean(level | wraps) * several,
            "side by side": self.mean(beside) * several,
            "overlap": self.mean(gaps.max(1) < -_LEVEL) * several,
            "gap": self.mean(gap),
            "least gap": np.minimum.reduceat(gap, self._firsts),
        }


def score(measures: Measures, source: str) -> np.ndarray:
    """[D] higher for a likelier division. `source` is "structure" or "look"."""
    names, direct, hidden, bias, out = _weights(source)
    values = np.stack([measures[name] for name in names], 1)
    return values @ direct + np.tanh(values @ hidden + bias) @ out


def list_or_not(measures: Measures, scores: np.ndarray) -> Measures:
    """Two things to choose from, as if they were divisions: the best way to divide the block, and no list."""
    best = 1 + int(scores[1:].argmax())
    values = {name: own[best] for name, own in measures.items()} | {
        "lead": scores[best] - scores[0],
        "list": 1,
    }
    return {name: np.array([value, 0], float) for name, value in values.items()}


def list_odds(measures: Measures, scores: np.ndarray, source: str) -> float:
    """The log odds that a block is a list, and not an article, a banner or a form."""
    if len(scores) == 1:
        return -np.inf
    listed, unlisted = score(list_or_not(measures, scores), f"list by {source}")
    return float(listed - unlisted)


@cache
def _weights(source: str) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    stored = json.loads(WEIGHTS_FILE.read_bytes())[source]
    table = np.array(list(stored["measures"].values()))  # a row a measure: direct, then to each hidden unit
    return (
        list(stored["measures"]),
        table[:, 0],
        table[:, 1:],
        np.array(stored["bias"]),
        np.array(stored["out"]),
    )
