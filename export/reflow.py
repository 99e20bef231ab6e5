"""The content of blocks as plain, accessible HTML, with its pictures cut from the screenshot."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby

import numpy as np

from ..data.blocks import whole_pixels
from ..data.boxes import areas, intersection
from ..data.content.parts import Code, Container, Paragraph, Part, Span, Table
from .pictures import clipped
from .selection import Selection
from .typeset import typeset
from .viewer.templates import data_address

_ICON = 48  # CSS pixels; the longer side of the largest icon
_COVERED = 0.2  # of a picture; with more under an overlay, the screenshot does not show it
_STYLES = {"struck": "del", "bold": "strong", "italic": "em", "code": "code"}


class Reflow:
    """Writes the parts of one page."""

    def __init__(self, selection: Selection) -> None:
        self._page, self._nodes = selection.page, selection.nodes
        nodes = self._nodes
        self.rtl = bool(2 * nodes.characters[nodes.rtl].sum() > nodes.characters.sum())
        self._cell = nodes.tree.nearest(nodes.is_tag({"td", "th"}))
        overlays = [entry for entry in selection.every_entry if entry.region.role == "overlay"]
        self._overlays = np.array([entry.block.box for entry in overlays], float).reshape(-1, 4)
        floating = np.zeros(len(nodes), bool)
        floating[[row for entry in overlays for row in selection.rows(entry)]] = True
        self._in_overlay = nodes.tree.spread(floating, np.logical_or)
        self._cut: set[tuple[int, ...]] = set()  # stacked slides have one box, and one picture in it
        self._worded: set[str] = set()  # the addresses that the block links to in words
        self._pictures = True

    def write(self, parts: list[Part], pictures: bool = True) -> str:
        self._pictures = pictures
        self._worded = {span.href for part in parts for span in part.spans if span.text.strip()}
        written = ((part.containers, self._part(part)) for part in parts)
        return "".join(_nested([pair for pair in written if pair[1]], 0))

    def _part(self, part: Part) -> str:
        if isinstance(part, Code):
            return f'<pre tabindex="0" dir="ltr"><code>{escape(part.text)}</code></pre>\n'
        if isinstance(part, Table):
            return self._table(part)
        return self._paragraph(part)

    def _paragraph(self, paragraph: Paragraph) -> str:
        if not (inner := self._inline(paragraph.spans)):
            return ""
        tag = f"h{paragraph.level}" if paragraph.level else "p"
        rtl = bool(self._nodes.rtl[paragraph.spans[0].row])
        turned = f' dir="{"rtl" if rtl else "ltr"}"' if rtl != self.rtl else ""
        return f"<{tag}{turned}>{inner}</{tag}>\n"

    def _table(self, table: Table) -> str:
        lines = []
        for place, cells in enumerate(table.cells):
            is_head = not place and all(self._is_header(cell) or _is_bold(cell) for cell in cells if cell)
            line = ""
            for cell in cells:
                inner = self._inline(cell, in_cell=True)
                if any(span.text.strip() for span in cell) and (is_head or self._is_header(cell)):
                    line += f'<th scope="{"col" if is_head else "row"}">{inner}</th>'
                else:
                    line += f"<td>{inner}</td>"
            lines.append(f"<tr>{line}</tr>\n")
        # With the focus on it, the keyboard can scroll it.
        return f'<table tabindex="0">\n{"".join(lines)}</table>\n'

    def _is_header(self, cell: list[Span]) -> bool:
        return self._nodes.tag[self._cell[cell[0].row]] == "th"

    def _inline(self, spans: list[Span], in_cell: bool = False) -> str:
        said = _words(spans)
        written = ""
        for href, group in groupby(spans, lambda span: span.href):
            run = list(group)
            words = _words(run)
            if href and not words and href in self._worded:
                href = ""  # a picture that repeats a link would only make a screen reader say it twice
            pieces = []
            for span in run:
                if span.picture is None:
                    pieces.append(_styled(span))
                    continue
                label = span.picture[1] or span.text
                if href and not words:
                    label = label or href  # a link needs a name
                elif label.casefold() in (words, said) and not span.text:
                    label = ""
                speaks = not words and bool(href or in_cell)
                pieces.append(self._picture(span, label, speaks, in_line=bool(said) or in_cell))
            inner = "".join(pieces)
            written += f'<a href="{escape(href)}">{inner}</a>' if href and inner.strip() else inner
        for tag in _STYLES.values():
            written = written.replace(f"</{tag}><{tag}>", "")
        return written.strip().replace("\n", "<br>")

    def _picture(self, span: Span, label: str, speaks: bool, in_line: bool) -> str:
        """If it `speaks`, its label stands in for it where it is not shown."""
        nodes, address = self._nodes, span.picture[0] if span.picture else ""
        width, height = (nodes.box[span.row, 2:] - nodes.box[span.row, :2]) / self._page.scale
        is_icon = 0 < max(width, height) <= _ICON or 0 < min(width, height) < 8
        wanted = self._pictures and (not is_icon or (in_line and nodes.tag[span.row] == "img"))
        if wanted and (pixels := self._pixels(span.row)) is not None:
            size = f'width="{width:.0f}" height="{height:.0f}"'
            return f'<img src="{data_address(pixels, 80)}" alt="{escape(label)}" {size}>'
        if speaks or span.text:
            return escape(label)
        if wanted and not is_icon and not span.href and address.startswith(("http://", "https://")):
            name = f'<span lang="en">Picture</span>{escape(label and f": {label}")}'
            return f'<a class="aside" href="{escape(address)}">{name}</a> '
        return ""

    def _pixels(self, row: int) -> np.ndarray | None:
        """None if the screenshot does not show the picture: it is folded away, covered, or never loaded."""
        box = self._nodes.box[row]
        left, top, right, bottom = place = clipped(whole_pixels(box), self._page.width, self._page.height)
        hidden = areas(intersection(box, self._overlays)).sum() > _COVERED * areas(box)
        if not self._nodes.visible[row] or place in self._cut or (hidden and not self._in_overlay[row]):
            return None
        self._cut.add(place)
        pixels = self._page.screenshot[top:bottom, left:right]
        return None if (pixels == pixels[0, 0]).all() else pixels


def _words(spans: Iterable[Span]) -> str:
    return " ".join("".join(span.text for span in spans).split()).casefold()


def _is_bold(cell: list[Span]) -> bool:
    return all(span.bold for span in cell if span.text.strip())


def _styled(span: Span) -> str:
    text = escape(span.text, quote=False)
    if span.literal and span.text.startswith("$"):
        fence = 2 if span.text.startswith("$$") else 1
        text = typeset(span.text[fence:-fence], apart=fence == 2)
    elif span.literal:
        text = "☑" if "x" in span.text else "☐"
    for style, tag in reversed(_STYLES.items()):
        if getattr(span, style):
            text = f"<{tag}>{text}</{tag}>"
    return text


def _nested(written: list[tuple[tuple[Container, ...], str]], depth: int) -> Iterator[str]:
    """Markup within the lists and quotations of its containers, from `depth` inwards."""

    def holder(containers: tuple[Container, ...]) -> tuple[str, int] | None:
        if len(containers) <= depth:
            return None
        one = containers[depth]
        if one.marker == "> ":
            return "blockquote", one.row
        return "ul" if one.marker == "- " else "ol", one.parent

    for key, run in groupby(written, lambda pair: holder(pair[0])):
        if key is None:
            yield from (markup for _, markup in run)
            continue
        yield f"<{key[0]}>\n"
        for one, members in groupby(run, lambda pair: pair[0][depth]):
            inner = "".join(_nested(list(members), depth + 1))
            yield inner if key[0] == "blockquote" else _item(one, inner)
        yield f"</{key[0]}>\n"


def _item(container: Container, inner: str) -> str:
    if container.label:
        return f'<li data-label="{escape(container.label)}">{inner}</li>\n'
    number = container.marker.rstrip(". ")
    return f"<li>{inner}</li>\n" if number == "-" else f'<li value="{escape(number)}">{inner}</li>\n'
