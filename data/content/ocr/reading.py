"""Reading the lines of blocks from a screenshot."""

import re
import unicodedata
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from ...page import Page
from ...segmentation import Box
from ...sessions import thread_count
from .finding import Strip, find_strips, stretches
from .line import INK, UNREAD, WIDE, Line, ink_of, keeps_pitch, measured
from .models import FRAME, LINE_HEIGHT, Words, models

_READ: "weakref.WeakKeyDictionary[Page, dict[Box, list[Line]]]" = weakref.WeakKeyDictionary()
_MARGIN = 12  # CSS pixels around a block, whose edge may cut a letter
_INK_HEIGHT = 21  # of the recogniser's `LINE_HEIGHT`
# Time grows with the width, and letters need room enough to be told apart: wide ones need less.
_STRETCH, _FIXED_STRETCH, _SECOND_STRETCH = 1.32, 0.86, 1.65
_PHRASE = 20  # heights of its ink: about how much of a line is read at a time
_DOUBTFUL, _ILLEGIBLE = (
    0.93,
    0.75,
)  # confidence: below the one a phrase is read again, below the other dropped
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")


def read_lines(page: Page, boxes: Sequence[Box]) -> list[list[Line]]:
    """The lines in and just around each of `boxes`. A page's box is read only once."""
    known = _READ.setdefault(page, {})
    if new := [box for box in dict.fromkeys(boxes) if box not in known]:
        models()
        # Threads that wait for others must not fill the pool in which those would run.
        with ThreadPoolExecutor(thread_count()) as work, ThreadPoolExecutor(thread_count()) as blocks:
            try:
                known |= zip(new, blocks.map(partial(_read, page, work), new), strict=True)
            finally:  # Ctrl-C does not wait for the rest of a long page
                work.shutdown(cancel_futures=True)
    return [known[box] for box in boxes]


def _read(page: Page, pool: ThreadPoolExecutor, box: Box) -> list[Line]:
    margin = round(_MARGIN * page.scale)
    x, y = max(box[0] - margin, 0), max(box[1] - margin, 0)
    pixels = page.screenshot[y : max(box[3] + margin, 0), x : max(box[2] + margin, 0)]
    strips = find_strips(pixels, page.scale, pool.map) if pixels.size else []
    strips = [one for one in strips if box[1] <= y + (one.box[1] + one.box[3]) / 2 <= box[3]]
    known: dict[bytes, Words] = {}  # listings and tables repeat themselves to the pixel
    lines = []
    for strip, words in zip(strips, pool.map(partial(_words, pixels, known), strips), strict=True):
        left, top, right, bottom = strip.box
        ems = (right - left) / (bottom - top)
        if _is_text(words, ems):
            line = measured(words.text, pixels[top:bottom, left:right], strip.ground, x + left, y + top)
            lines.append(line.bulleted() if strip.bulleted else line)
        elif ems > 8:
            lines.append(Line(UNREAD, (x + left, y + top, x + right, y + bottom)))
    return lines


def _is_text(words: Words, ems: float) -> bool:
    """An icon passes for a sign or a Chinese character, and an unknown script leaves a few stray letters."""
    text, confidence = words
    if ems > 8 and len(text) < ems / 2 and not re.search(r"[^\W_]{4}", text):
        return False
    if len(text) == 1 and not text.isascii():
        return bool(WIDE.match(text)) and confidence > 0.99
    return confidence >= (_DOUBTFUL if len(text) < 3 else _ILLEGIBLE)


def _words(pixels: np.ndarray, known: dict[bytes, Words], strip: Strip) -> Words:
    left, top, right, bottom = strip.box
    ink = ink_of(pixels[top:bottom, left:right], strip.ground)
    ems = (right - left) / (bottom - top)
    fixed = ems > 12 and keeps_pitch(ink, ems / 0.85, ems / 0.48)  # code, or Chinese at twice its pitch
    text, confidence = "", 0.0
    for start, stop, spaced in _phrases(ink, 0.62 if fixed else 0.3):
        own = pixels[max(top - 1, 0) : bottom + 1, max(left + start - 1, 0) : left + stop + 1]
        prepared = partial(_prepared, own, strip.ground, _INK_HEIGHT / (bottom - top))
        first = prepared(_FIXED_STRETCH if fixed else _STRETCH)
        if (words := known.get(first.tobytes())) is None:
            words = models().recognise(first)
            if words.confidence < _DOUBTFUL:
                again = models().recognise(prepared(_SECOND_STRETCH))
                words = max(words, again, key=lambda one: one.confidence)
            known[first.tobytes()] = words
        text += " " * (spaced and not WIDE.match(text[-1:])) + words.text
        confidence += words.confidence * len(words.text)
    if not WIDE.search(_FULL_WIDTH.sub("", text)):
        text = _FULL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return Words(text.strip(), confidence / max(len(text.strip()), 1))


def _phrases(ink: np.ndarray, space: float) -> Iterator[tuple[int, int, bool]]:
    """From and to which column each piece of a line runs, and whether a space comes before it.

    In a long line the recogniser drops letters and spaces. A gap of `space` heights is a space.
    """
    height, width = ink.shape
    gaps, length = stretches(ink.max(axis=0) <= INK, 0), _PHRASE * height
    start, spaced = 0, False
    while width - start > 1.3 * length:
        ahead = gaps[(gaps[:, 0] > start + length / 2) & (gaps[:, 0] < start + 1.2 * length)]
        end, following = max(ahead.tolist(), key=lambda gap: gap[1] - gap[0], default=[start + length] * 2)
        yield start, end, spaced
        start, spaced = following, following - end >= space * height
    yield start, width, spaced


def _prepared(pixels: np.ndarray, ground: np.ndarray, zoom: float, stretch: float) -> np.ndarray:
    """A phrase as the recogniser takes it, with a plain margin in place of its neighbours."""
    width = max(round(pixels.shape[1] * zoom * stretch), 1)
    height = min(round(len(pixels) * zoom), LINE_HEIGHT)
    pixels = cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )
    above = (LINE_HEIGHT - height) // 2
    sides = above, LINE_HEIGHT - height - above, FRAME // 2, FRAME // 2 + -width % FRAME
    return cv2.copyMakeBorder(pixels, *sides, cv2.BORDER_CONSTANT, value=ground.tolist())
