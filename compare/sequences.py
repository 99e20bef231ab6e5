"""Comparing sequences."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

_EXACT = 250_000  # pairs of elements; beyond, frequent elements start no match, which keeps the time down


def common_runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int, int]]:
    """The start in each and the length of the runs that they share, in order. The last one ends both."""
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    a, b = old[head : len(old) - tail], new[head : len(new) - tail]
    middle = (
        SequenceMatcher(None, a, b, len(a) * len(b) > _EXACT).get_matching_blocks()[:-1] if a and b else []
    )
    runs = [(0, 0, head), *((i + head, j + head, length) for i, j, length in middle)]
    return [*runs, (len(old) - tail, len(new) - tail, tail)]


def heaviest_rising(values: Sequence[int], weights: Sequence[float]) -> set[int]:
    """The indices of the rising subsequence with the largest weight. `values` are distinct, from 0."""
    best = [(0.0, -1)] * (max(values, default=0) + 2)  # a Fenwick tree of (weight, last index), by value

    def below(value: int) -> tuple[float, int]:
        found = 0.0, -1
        while value:
            found, value = max(found, best[value]), value & value - 1
        return found

    before = []
    for index, (value, weight) in enumerate(zip(values, weights, strict=True)):
        total, last = below(value)
        before.append(last)
        value += 1
        while value < len(best):
            best[value] = max(best[value], (total + weight, index))
            value += value & -value
    kept, index = set(), below(len(best) - 1)[1]
    while index >= 0:
        kept.add(index)
        index = before[index]
    return kept
