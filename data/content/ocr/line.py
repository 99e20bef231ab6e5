"""A line of text in a screenshot, and what its ink tells of its type."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

WIDE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60]")  # Chinese and Japanese: square, and unspaced
UNREAD = "\ufffd"  # the text of a line that cannot be made out
INK = 0.35  # the least of `ink_of` that is part of a letter
_ASCENDING = re.compile(r"[^acegmnopqrsuvwxyz\s.,:;=+<>~_–—•·-]")
_DESCENDING = re.compile(r"[gjpqyç()\[\]{}|@]")
_ASCENT, _X_HEIGHT, _DESCENT, _SQUARE = 0.74, 0.54, 0.2, 0.92  # ems
_BOLD = 0.083  # ems; the thinnest bold stroke
_BLUR = 0.98  # pixels; antialiasing makes no stroke look thinner
_REGULAR = 0.22  # of a line's ink, what keeps time with a fixed pitch; more does in a typewriter's font


class Line(NamedTuple):
    text: str  # "" for a picture
    box: tuple[float, float, float, float]  # in page pixels, one em high
    size: float = 16  # the em, in pixels
    bold: bool = False
    colour: tuple[int, ...] = (0, 0, 0)
    code: bool | None = None  # whether it is monospaced; None if it is too short to tell

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    def bulleted(self) -> "Line":
        left, top, right, bottom = self.box
        return self._replace(text="• " + self.text, box=(left - self.size, top, right, bottom))


def joined(lines: Sequence[Line], gap: str | None = None) -> Line:
    """Several lines as one, in the type of most of their text. Without `gap`, they were wrapped."""
    text = lines[0].text
    for line, following in pairwise(lines):
        end, start = line.text[-2:], following.text[:1]
        closed = WIDE.match(end[-1:]) or WIDE.match(start) or re.fullmatch(r"\w[-—/]", end)
        text += (gap if gap is not None else "" if closed else " ") + following.text
    left, top, right, bottom = zip(*(line.box for line in lines), strict=True)
    weights = [len(line.text) + 1 for line in lines]
    return max(lines, key=lambda line: len(line.text))._replace(
        text=text,
        box=(min(left), min(top), max(right), max(bottom)),
        size=fmean([line.size for line in lines], weights),
        bold=fmean([line.bold for line in lines], weights) > 0.5,
    )


def ink_of(pixels: np.ndarray, ground: np.ndarray, text: tuple[slice, ...] = ()) -> np.ndarray:
    """[height, width] from 0 at the colour `ground` to 1 in the midst of a stroke of the part `text`."""
    distance = np.abs(pixels.astype(np.float32) - ground) @ np.array([0.3, 0.5, 0.2], np.float32)
    return np.minimum(distance / max(np.percentile(distance[text], 98), distance[text].max() / 2, 8), 1)


def measured(text: str, pixels: np.ndarray, ground: np.ndarray, left: int, top: int) -> Line:
    """The line that says `text` in `pixels`, which are cut close around its ink."""
    ink, (height, width) = ink_of(pixels, ground), pixels.shape[:2]
    # How much of an em the ink spans depends on its letters.
    descent = _DESCENT if _DESCENDING.search(text) else 0.12 * any(mark in text for mark in ",;")
    ascent = _ASCENT if _ASCENDING.search(text) else _X_HEIGHT
    if wide := WIDE.search(text):
        ascent, descent = _SQUARE - 0.12, 0.12
    size = height / (ascent + descent)
    baseline = top + ascent * size
    padded = np.pad(ink, 1)
    outline = np.hypot(np.diff(padded, axis=0)[:, 1:], np.diff(padded, axis=1)[1:]).sum()
    stroke = 2 * ink.sum() / max(outline, 1)
    colour = np.median(pixels[ink >= 0.9 * ink.max()], axis=0)
    return Line(
        text,
        (left, baseline - 0.8 * size, left + width, baseline + 0.2 * size),
        size,
        bool(stroke > np.hypot(_BLUR, _BOLD * size)),
        tuple(map(int, colour)),
        None if wide or len(text) < 14 else keeps_pitch(ink, len(text) - 2, len(text) + 2),
    )


def keeps_pitch(ink: np.ndarray, least: float, most: float) -> bool:
    """Whether a line's ink repeats evenly, from `least` to `most` times."""
    profile = ink.max(axis=0)
    spectrum = np.abs(np.fft.rfft(profile, 8 * len(profile)))
    return bool(spectrum[int(8 * least) : int(8 * most)].max(initial=0) > _REGULAR * spectrum[0])
