"""Raised and lowered text in plain characters: powers, indices, cents and footnote marks."""

import re
from collections.abc import Callable
from itertools import groupby

import numpy as np

from ..traits import Trait
from .parts import Span
from .survey import Survey

_PLAIN = "0123456789+-−–=()"
_FORMS = {
    "^": dict(zip(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", strict=True)),
    "_": dict(zip(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True)),
}
_ENDING = re.compile(r"[\dIVX](st|nd|rd|th|e|er|re|ère|[èe]me|nde?|[ºª])|M(me|lle|gr)s?|.(TM|SM|tm)")
_CURRENCY = r"[$£€¥₹₽₩]|\b(?:USD|EUR|GBP|CHF|kr|zł|Kč|lei)\b"
_PRICE = re.compile(rf"({_CURRENCY})?\s*(\d[\d.,]*)\s*$")
_LONGEST = 24  # characters; a longer text is small print


def shifts(survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    """[N] the nodes that raise their text, and those that lower it: by tag, by style or by their place."""
    nodes = survey.nodes
    inline = ~survey.is_block
    raised = nodes.is_tag({"sup"}) | (nodes.has(Trait.RAISED) & inline)
    lowered = nodes.is_tag({"sub"}) | (nodes.has(Trait.LOWERED) & inline)
    texts = np.flatnonzero(nodes.visible & (survey.length > 0))
    before, after = texts[:-1], texts[1:]
    em = nodes.font_size[before]
    small = (nodes.font_size[after] <= 0.85 * em) & (survey.length[after] <= 6)
    if small.any():
        rise = (nodes.box[before, 3] - nodes.box[after, 3]) / np.maximum(em, 1)
        gap = (nodes.box[after, 0] - nodes.box[before, 2]) / np.maximum(em, 1)
        moved = ((rise > 0.3) & (rise < 1)) | ((rise < -0.04) & (rise > -0.4))
        known = survey.within(raised | lowered)[after]
        for at in np.flatnonzero(small & moved & (gap < 0.2) & ~known).tolist():
            first, second = int(before[at]), int(after[at])
            between = nodes.text[first][-1] + "".join(nodes.text[first + 1 : second + 1]).rstrip()
            blocks = survey.is_block[first:second].any() and not (between[0].isdigit() and gap[at] > -0.2)
            if not blocks and re.fullmatch(r"[\w)][.,]?[-−+]?\d+[-−+]?", between):
                (raised if rise[at] > 0 else lowered)[survey.wrapper(second)] = True
    return raised, lowered


def write_shifts(
    spans: list[Span], path: Callable[[int], list[tuple[int, str]]], depth: int = 0
) -> list[Span]:
    """`spans` with each shifted run made into one. `path` gives the shifts around a row, as (row, ^ or _)."""
    runs = [(key, list(run)) for key, run in groupby(spans, lambda span: path(span.row)[depth : depth + 1])]
    written: list[Span] = []
    for place, (key, run) in enumerate(runs):
        if not key or any(span.picture or span.literal for span in run):
            written += run
            continue
        run = write_shifts(run, path, depth + 1)
        gap = [run.pop()] if run[-1].text.isspace() else []
        before = "".join(span.text for span in written[-4:])[-30:]
        after = "" if gap or place + 1 == len(runs) else runs[place + 1][1][0].text
        following = "".join(span.text for span in runs[place + 1][1][:1]) if place + 1 < len(runs) else ""
        text = "".join(span.text for span in run)
        if key[0][1] == "^" and (cents := _cents(before, text, following)):
            if written[-1].text == " ":
                written.pop()
            written += [run[0]._replace(text=cents), *gap]
        elif any(span.href for span in run) and not (written and written[-1].href == run[0].href != ""):
            # A footnote's mark, which must not join the number before it.
            written += [_bracketed(span, text) for span in run] + gap
        elif run and (shifted := _shifted(before, text, after, key[0][1])) != text:
            written += [run[0].gap_before(run[-1], " ")._replace(text=shifted), *gap]
        else:
            written += run + gap
    return written


def _bracketed(span: Span, whole: str) -> Span:
    bare = span.href and span.text.isalnum() and not whole.startswith(("[", "("))
    return span._replace(text=f"[{span.text}]") if bare else span


def _cents(before: str, text: str, after: str) -> str:
    """The raised `text` as the end of a price; "" if it is none."""
    own = re.fullmatch(rf"\d\d(\s*(?:{_CURRENCY}))?", text)
    price = own and _PRICE.search(before)
    if not own or not price or not (price[1] or own[1] or re.match(rf"\s*({_CURRENCY})", after)):
        return ""
    if price[2][-1] in ".,":
        return text
    if re.search(r"[.,]\d\d?$", price[2]):
        return ""
    return ("," if "." in price[2] else ".") + text


def _shifted(before: str, text: str, after: str, mark: str) -> str:
    attached = before[-1:].strip() != ""
    if not re.search(r"[^\W_]|[-−+]", text) or text.startswith("[") or _ENDING.fullmatch(before[-1:] + text):
        return text
    if all(letter in _FORMS[mark] for letter in text):
        return "".join(map(_FORMS[mark].__getitem__, text))
    if re.fullmatch(rf"{_CURRENCY}|[A-Z]{{1,2}}\$", text) or (not attached and not after[:1].isalnum()):
        return text
    if len(text) > _LONGEST:
        return " " * attached + text
    return mark + (text if text.isalnum() and not after[:1].isalnum() else f"({text})")
