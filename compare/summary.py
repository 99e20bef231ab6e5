"""Changes in words, for a terminal or a mail."""

from collections.abc import Iterator
from typing import Literal

from ..data.content.survey import printable
from .changes import Change, Diff

_AROUND, _LONGEST = 50, 300  # characters beside a changed word, and of a text that came, went or moved

Mark = Literal["same", "old", "new"]


def describe(diff: Diff) -> str:
    lines = []
    for change in diff.changes:
        lines.append(f"{change.kind} {subject(change)}")
        brackets = {"same": "{}", "old": "[-{}-]", "new": "{{+{}+}}"}
        text = "".join(brackets[mark].format(words) for mark, words in marked(change))
        lines += [f"  {line}" for line in (*text.splitlines(), *addresses(change))]
    return printable("".join(f"{line}\n" for line in lines))


def subject(change: Change) -> str:
    """Such as "cards in main at 40, 320, under “Blue mug”"."""
    places = [f"{side.box[0]}, {side.box[1]}" for side in (change.old, change.new) if side]
    where = f"from {places[0]} to {places[1]}" if change.kind == "moved" else f"at {places[-1]}"
    region = f" in {change.region}" if change.region else ""
    return f"{change.role or 'block'}{region} {where}" + f", under “{change.context}”" * bool(change.context)


def marked(change: Change) -> Iterator[tuple[Mark, str]]:
    """The text of a change, with what went and what came, and not much of the rest."""
    if not change.stretches:
        text = next(side.text for side in (change.new, change.old) if side)
        yield "same", text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    last = len(change.stretches) - 1
    for i, (old, new, same) in enumerate(change.stretches):
        if not same:
            yield "same", " " * (old or new)[0].isspace()
            if old:
                yield "old", old.strip()
            if new:
                yield "new", new.strip()
        elif len(new) <= 2 * _AROUND:
            yield "same", new
        else:
            yield "same", f"{new[:_AROUND] if i or not last else ''}…{new[-_AROUND:] if i < last else ''}"


def addresses(change: Change) -> list[str]:
    return [
        f"{edit.what}: {edit.old or 'none'} -> {edit.new or 'none'}"
        if edit.old != edit.new
        else f"picture: {edit.new or 'it'} shows something else"
        for edit in change.edits
        if edit.what != "words"
    ]
