"""Scoring extracted text by the runs of words that it shares with the true text."""

import re
from collections import Counter
from typing import NamedTuple

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


class ShingleScore(NamedTuple):
    precision: float
    recall: float
    f1: float


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def shingles(text: str, length: int = 4) -> Counter[tuple[str, ...]]:
    """How often each run of `length` words occurs, whatever its case. A shorter text is one run."""
    words = words_of(text)
    starts = range(max(len(words) - length + 1, 1) if words else 0)
    return Counter(tuple(words[start : start + length]) for start in starts)


def shingle_score(found: str, true: str, length: int = 4) -> ShingleScore:
    """Two texts without words agree fully; one without words scores 0 against any other."""
    ours, theirs = shingles(found, length), shingles(true, length)
    if not ours or not theirs:
        return ShingleScore(*[float(ours == theirs)] * 3)
    common = (ours & theirs).total()
    return ShingleScore(common / ours.total(), common / theirs.total(), 2 * common / (ours + theirs).total())
