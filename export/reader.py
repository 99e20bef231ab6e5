"""The `reader` format: the page in one column for a phone or a screen reader, its main content first."""

import locale
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from ..data.content.parts import Container, Paragraph, Part
from .headings import Section, sections
from .reflow import Reflow
from .selection import Entry, Selection
from .viewer.templates import fill, style

_NOISE = ("advertisement", "search")  # whatever their importance; a search form cannot work here
_LANDMARKS = {"sidebar": "aside", "header": "header", "footer": "footer"}
_LANGUAGES = {name.partition("_")[0] for name in locale.locale_alias.values() if "_" in name}
_PREVIEW = 3  # links named on the fold of a menu
_MENU = -1  # stands for the row of a list that is made here


class _Piece(NamedTuple):
    """A block, written."""

    markup: Markup
    fold: str = ""  # "navigation" or "links", if it is folded
    heading: str = ""  # what its fold says,
    preview: str = ""  # or else its first few links


class _Levels:
    """Gives headings their levels from `top` downwards, so that none is skipped."""

    def __init__(self, top: int) -> None:
        self._top = top
        self._open: list[int] = []  # the depths of the headings above

    def of(self, depth: int) -> int:
        self._open = [*(above for above in self._open if above < depth), depth]
        return min(self._top + len(self._open) - 1, 6)

    def restart(self) -> int:
        """The level of the headline, under which the others start again."""
        self._open = []
        return 1


def render(selection: Selection) -> str:
    found, reflow = sections(selection), Reflow(selection)
    main, others = _arrange(selection)
    headline = _headline(main, found)

    def pieces(entries: list[Entry], levels: _Levels, leading: bool = False) -> list[_Piece]:
        written = []
        for entry in entries:
            role, own = entry.block.role, found[entry.number]
            if not leading and role in ("navigation", "links"):
                written.append(_folded(role, own, reflow))
            else:
                parts = _levelled(own, levels, headline, is_title=role == "title")
                written.append(_Piece(Markup(reflow.write(parts))))
        return [piece for piece in written if piece.markup]

    leading = pieces(main, _Levels(2), leading=True)
    rest = {name: pieces(entries, _Levels(2 if name == "main" else 3)) for name, entries in others.items()}
    language = selection.whole.metadata.language or ""
    return fill(
        "reader.html.jinja",
        page=selection.whole,
        title=selection.whole.title.strip()
        or (headline and headline.text)
        or selection.whole.source
        or "Page",
        has_headline=headline is not None,
        language=language if language.partition("-")[0] in _LANGUAGES else "und",
        rtl=reflow.rtl,
        leading=leading,
        rest=rest,
        style=style("reader"),
    )


def _arrange(selection: Selection) -> tuple[list[Entry], dict[str, list[Entry]]]:
    """The main content, wherever it lies, and the other blocks by the element that holds them."""
    chosen = selection.filter.roles or selection.filter.min_importance == 1
    unfolded = [entry for entry in selection.entries if entry.block.role != "navigation"] or selection.entries
    highest = max((entry.block.importance or 0 for entry in unfolded), default=0)
    leading = {entry.number for entry in unfolded if (entry.block.importance or 0) == highest}
    main: list[Entry] = []
    others: dict[str, list[Entry]] = {name: [] for name in ("main", *_LANDMARKS.values())}
    for entry in selection.entries:
        region, block = entry.region.role, entry.block
        if not chosen and block.importance != 3 and (block.role in _NOISE or region == "overlay"):
            continue
        if entry.number in leading and (highest == 3 or region not in _LANDMARKS):
            main.append(entry)
        else:
            others[_LANDMARKS.get(region or "", "main")].append(entry)
    return main, others


def _headline(main: list[Entry], found: dict[int, list[Section]]) -> Paragraph | None:
    """The page's one h1: the most marked heading of its title block, or an h1 that opens the main content."""
    headed = [(entry.block, one) for entry in main for one in found[entry.number] if one.headed]
    title = next((block for block, _ in headed if block.role == "title"), None)
    choices = [one for block, one in headed if block is title]
    choices = choices or [one for _, one in headed[:1] if one.path[-1].tag_level == 1]
    if not choices:
        return None
    part = max(choices, key=lambda one: one.path[-1].markedness).parts[0]
    return part if isinstance(part, Paragraph) else None


def _levelled(own: list[Section], levels: _Levels, headline: Paragraph | None, is_title: bool) -> list[Part]:
    placed = [(section, part) for section in own for part in section.parts]
    # In a title block, a kicker before the headline and a byline that merely stands out head nothing.
    start = next((at for at, (_, part) in enumerate(placed) if part is headline), 0)
    parts: list[Part] = []
    for at, (section, part) in enumerate(placed):
        if isinstance(part, Paragraph):
            opens = section.headed and part is section.parts[0]
            heads = (part.level and part.text) or (opens and not (is_title and at > start))
            if part is headline:
                level = levels.restart()
            else:
                level = levels.of(len(section.path) + (not opens)) if heads and at >= start else 0
            part = replace(part, level=level)
        parts.append(part)
    return parts


def _folded(role: str, own: list[Section], reflow: Reflow) -> _Piece:
    parts = [part for section in own for part in section.parts]
    heading = ""
    # A heading that is a link is one of the links, and must stay one.
    if own[0].headed and len(parts) > 1 and not any(span.href for span in parts[0].spans):
        heading, parts = own[0].path[-1].text, parts[1:]
    parts = [entry for part in parts for entry in _menu(part)]
    names = [" ".join(part.text.split()) for part in parts if isinstance(part, Paragraph) and part.text]
    preview = ", ".join(name if len(name) <= 30 else name[:29] + "…" for name in names[:_PREVIEW])
    return _Piece(Markup(reflow.write(parts, pictures=False)), role, heading, preview)


def _menu(part: Part) -> Iterator[Part]:
    """A row of links becomes a list, so that a finger can tell them apart. Headings become bold text."""
    if not isinstance(part, Paragraph):
        yield part
        return
    spans = [span._replace(bold=True) for span in part.spans] if part.level else part.spans
    if part.containers or any(not span.href and any(map(str.isalnum, span.text)) for span in spans):
        yield replace(part, spans=spans, level=0)
        return
    for href, run in groupby(spans, lambda span: span.href):
        if href:
            link = list(run)
            yield Paragraph(link, containers=(Container(link[0].row, _MENU, "- "),))
