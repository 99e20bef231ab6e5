"""The `markdown` format: CommonMark with GitHub's tables, and never any raw HTML."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise

from ..data.content.lines import lay_out
from ..data.content.parts import Code, Container, Paragraph, Part, Span, Table, strike
from .headings import sections
from .selection import Selection

# An underscore inside a word and an ampersand that cannot start an entity mean nothing.
_MARKUP = re.compile(r"[\\`*\[\]~|]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w*(?:;|$))")
_LINE_START = re.compile(r"^(?:\d+(?=[.)](?:\s|\\?$))|(?=[#>+=:-]))", re.MULTILINE)
_WORDS = re.compile(r"[^\W_](?:.*[^\W_])?")


def render(selection: Selection) -> str:
    return write_markdown(headed_parts(selection))


def write_markdown(parts: Iterable[Part]) -> str:
    return lay_out(parts, _part, _marker)


def _marker(container: Container) -> tuple[str, str]:
    marker, label = container.marker, _LINE_START.sub(r"\g<0>\\", _escape(container.label))
    return marker + label, marker if marker == "> " else " " * len(marker)


def headed_parts(selection: Selection) -> list[Part]:
    """The content, with the headings that the outline finds in place of missing h1 to h6."""
    parts = selection.parts
    if any(isinstance(part, Paragraph) and part.level for part in parts):
        return parts
    found = sections(selection)
    return [
        replace(part, level=min(len(path), 6)) if headed and part is own[0] else part
        for entry in selection.entries
        for path, headed, own in found[entry.number]
        for part in own
    ]


def _part(part: Part) -> str:
    if isinstance(part, Code):
        fence = _fence(part.text, 3)
        return f"{fence}{part.language}\n{part.text}\n{fence}"
    if isinstance(part, Table):
        head, *body = ([_inline(cell, in_table=True) for cell in line] for line in part.cells)
        return "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body))
    if part.level and part.text:
        text = _inline([span._replace(bold=False) for span in part.spans]).replace("\n", " ")
        return "#" * part.level + " " + re.sub(r"#$", r"\\#", text)
    return _LINE_START.sub(r"\g<0>\\", _inline(part.spans)).replace("\n", "\\\n")


def _inline(spans: list[Span], in_table: bool = False) -> str:
    text = ""
    spans = [span for span in spans if span.text or (span.picture and span.picture[0])]
    runs = [
        (struck, _linked(list(run), in_table)) for struck, run in groupby(spans, lambda span: span.struck)
    ]
    for (struck, own), (_, following) in pairwise([*runs, (False, "")]):
        # Tildes next to a sign count only with no letter on their other side.
        if struck and text[-1:].isalnum() and not own[:1].isalnum():
            text += " "
        text += strike(own, struck) + " " * (struck and following[:1].isalnum() and not own[-1:].isalnum())
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _linked(spans: list[Span], in_table: bool) -> str:
    text = ""
    for href, run in groupby(spans, lambda span: span.href):
        label = _styled(list(run), in_table)
        if href and (words := label.strip()):
            before, _, after = label.partition(words)
            text += before
            # A "!" before the bracket would turn the link into an image.
            text = (text[:-1] + "\\!" if text.endswith("!") else text) + f"[{words}]({_address(href)}){after}"
        else:
            text += label
    return text


def _styled(spans: list[Span], in_table: bool) -> str:
    def style(span: Span) -> tuple[str, str] | str:
        if span.picture and span.picture[0]:
            return span.picture
        return "$" if span.literal else "`" if span.code else "*" * (2 * span.bold + span.italic)

    runs = [(mark, "".join(span.text for span in run)) for mark, run in groupby(spans, style)]
    around = [" ", *(text or "." for _, text in runs), " "]
    out = []
    for index, (mark, text) in enumerate(runs):
        if isinstance(mark, tuple):
            out.append(f"![{_escape(mark[1])}]({_address(mark[0])})")
        elif mark == "$":
            out.append(text.replace("|", "\\|") if in_table else text)
        elif mark == "`" and text.strip():
            fence, pad = _fence(text, 1), " " * ("`" in text)
            out.append(fence + pad + (text.replace("|", "\\|") if in_table else text) + pad + fence)
        elif mark and (words := _WORDS.search(text)):
            # Stars count only next to a letter, or with white space on their other side.
            start = 0 if around[index][-1].isspace() and text[0] != " " else words.start()
            end = len(text) if around[index + 2][0].isspace() and text[-1] != " " else words.end()
            out.append(_escape(text[:start]) + mark + _escape(text[start:end]) + mark + _escape(text[end:]))
        else:
            out.append(_escape(text))
    return "".join(out)


def _escape(text: str) -> str:
    # Older parsers do not take a backslash before "<", and would let a tag through.
    return _MARKUP.sub(r"\\\g<0>", text).replace("<", "&lt;")


def _address(address: str) -> str:
    return re.sub(r"&(?=#?\w+;)", "&amp;", address)


def _fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
