"""The `summary` format: a page in a few lines for a language model, with a reference to each block."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from ..data.content.document import count_words
from ..data.content.parts import Paragraph
from ..data.content.survey import tidy
from ..data.segmentation import Control
from .selection import Entry, Selection

MAX_SUMMARY = 8000  # characters
_MAIN, _OVERLAY, _REST = "Main content", "Over the page", "Around it"
_EXCERPTS = {3: 300, 2: 70, 1: 30}  # characters of a block's text, by its importance
_SCALES = (1, 0.5, 0.25)  # of those, tried in turn until the summary fits
_SHORT_PAGE = 1000  # characters of main content that are given whole
_FEW_CONTROLS, _FEW_HEADINGS, _FEW_WARNINGS = 5, 8, 3
_LABEL = 40  # characters of a heading or of a control's name
_LAST_LINE = 400  # characters kept free, to say what was left out


class _Digest(NamedTuple):
    """What may be said of one block."""

    entry: Entry
    section: str
    text: str  # on one line
    headings: list[str]
    room: int  # for its text


def render(selection: Selection) -> str:
    return summarise(selection)


def summarise(selection: Selection, prefix: str = "") -> str:
    """A block's reference is `prefix` and its number. The page's words stand in quotes, on that one line."""
    head, digests = _head(selection), _digests(selection)
    room = MAX_SUMMARY - _LAST_LINE - sum(len(line) + 1 for line in head)
    lines: dict[int, str] = {}  # by the block's number
    for scale in _SCALES:
        lines = {one.entry.number: _line(one, prefix, scale) for one in digests}
        if sum(len(line) + 1 for line in lines.values()) <= room:
            break
    # A dialog is in the way of all else, so the longest page must still name it.
    for one in sorted(digests, key=lambda one: (one.section != _OVERLAY, -(one.entry.block.importance or 0))):
        if (room := room - len(lines[one.entry.number]) - 1) < 0:
            del lines[one.entry.number]
    for section in (_MAIN, _OVERLAY, _REST):
        own = [
            lines[one.entry.number] for one in digests if one.section == section and one.entry.number in lines
        ]
        head += ["", f"{section}:", *own] if own else []
    if left := [one for one in digests if one.entry.number not in lines]:
        words = sum(count_words(one.text) for one in left)
        numbers = _runs([one.entry.number for one in left], prefix)
        head += ["", f"Left out for lack of room: {_count(len(left), 'block')} of {words} words ({numbers})."]
    return "\n".join(head) + "\n"


def quoted(text: str, room: int) -> str:
    """`text` in JSON's quotes, on one line, and cut after a word if it is longer than `room`."""
    if len(text := tidy(text)) > room:
        whole = text[: room + 1].rpartition(" ")[0]
        text = (whole if 2 * len(whole) > room else text[:room]).rstrip(" |") + "…"
    return json.dumps(text, ensure_ascii=False)


def describe(control: Control, room: int) -> str:
    """Such as `button "Menu" [collapsed]`."""
    state = [*control.state, *["covered"] * control.covered]
    name = [quoted(control.name, room)] if control.name else []
    return " ".join([control.role, *name, *(f"[{word}]" for word in state)])


def _head(selection: Selection) -> list[str]:
    page = selection.whole
    facts = {
        "Title": page.title,
        "URL": page.url,
        "By": page.metadata.author,
        "Date": page.metadata.published,
    }
    lines = [f"{name}: {quoted(value, 200)}" for name, value in facts.items() if value]
    lines += [f"Incomplete: {quoted(warning, 200)}" for warning in page.warnings[:_FEW_WARNINGS]]
    return [*lines, f"{_count(len(selection.entries), 'block')}; a text that ends in … goes on."]


def _digests(selection: Selection) -> list[_Digest]:
    below = [entry.block for entry in selection.every_entry if entry.region.role != "overlay"]
    highest = max((block.importance or 0 for block in below), default=0)
    is_short = sum(len(block.text) for block in below if (block.importance or 0) == highest) <= _SHORT_PAGE
    digests = []
    for entry in selection.entries:
        block = entry.block
        lines = map(tidy, block.text.replace("\t", "; ").split("\n"))
        text = " | ".join(line.removeprefix("- ") for line in lines if line)
        headings, section, room = [], _REST, _EXCERPTS[block.importance or 2]
        if entry.region.role == "overlay":
            section, room = _OVERLAY, _EXCERPTS[2]
        elif (block.importance or 0) == highest:
            section, room = _MAIN, len(text) if is_short else _EXCERPTS[3]
            if len(text) > room:
                parts = selection.content(entry)
                headings = [part.text for part in parts if isinstance(part, Paragraph) and part.level]
        digests.append(_Digest(entry, section, text, headings, room))
    return digests


def _line(digest: _Digest, prefix: str, scale: float) -> str:
    (number, region, block), room = digest.entry, round(digest.room * scale)
    place = region.role if region.role not in ("main", "overlay") else None
    line = " ".join(filter(None, (f"[{prefix}{number}]", place, block.role or "block")))
    named = _worth_naming(digest)
    counts = {"word": count_words(block.text) * (len(digest.text) > room), "item": len(block.items)}
    counts |= Counter(control.role for control in block.controls if control not in named)
    counts["other control"] = counts.pop("generic", 0)
    facts = [_count(count, noun) for noun, count in counts.items() if count]
    facts += ["covered"] * (bool(block.controls) and not named and all(one.covered for one in block.controls))
    facts += [] if block.nodes else [f"at {list(block.box)}"]
    line += f" ({', '.join(facts)})" * bool(facts)
    if digest.text and digest.text != " | ".join(control.name for control in named):
        line += " " + quoted(digest.text, room)
    later = [text for text in digest.headings if text and text not in digest.text[:room]]
    if shown := [quoted(text, _LABEL) for text in later[: int(_FEW_HEADINGS * scale)]]:
        line += f"; headings {', '.join(shown)}" + f" and {len(later) - len(shown)} more" * (
            later != later[: len(shown)]
        )
    return "; ".join([line, *dict.fromkeys(describe(control, _LABEL) for control in named)])


def _worth_naming(digest: _Digest) -> list[Control]:
    """A link's words are in the text already, but a button's do not say that it is one."""
    named = [
        control
        for control in digest.entry.block.controls
        if control.name and not (digest.text and control.role in ("link", "generic"))
    ]
    return [] if len(named) > _FEW_CONTROLS and digest.section == _REST else named[:_FEW_CONTROLS]


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith(('x', 'ch')) else 's'}"


def _runs(numbers: Iterable[int], prefix: str) -> str:
    """Such as "3, 7 to 12"."""
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    named = [f"{prefix}{run[0]}" + f" to {prefix}{run[-1]}" * (len(run) > 1) for run in runs]
    return ", ".join(named if len(named) <= 6 else [*named[:5], f"and others up to {prefix}{runs[-1][-1]}"])
