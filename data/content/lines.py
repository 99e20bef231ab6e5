"""Laying parts out as lines, and plain text: markers for lists, and tabs between a table's cells."""

from collections.abc import Callable, Iterable

from .parts import Container, Part, Table, plain


def write_text(parts: Iterable[Part]) -> str:
    return lay_out(parts, _plain_part, quote="  ")


def _plain_part(part: Part) -> str:
    if isinstance(part, Table):
        lines = ("\t".join(map(plain, line)).rstrip() for line in part.cells)
        return "\n".join(filter(None, lines))
    return part.text


def lay_out(parts: Iterable[Part], write: Callable[[Part], str], quote: str = "> ") -> str:
    """What `write` makes of each part, behind the markers and indents of its lists and quotations."""

    def indent(containers: Iterable[Container]) -> str:
        return "".join(quote if one.marker == "> " else " " * len(one.marker) for one in containers)

    lines: list[str] = []
    before: tuple[Container, ...] = ()
    for part in parts:
        if not (text := write(part)):
            continue
        now = part.containers
        shared = sum(a == b for a, b in zip(before, now, strict=False))
        opened = now[shared:]
        if lines and not _adjoins(before[shared:], opened, nested=shared > 0):
            lines.append(indent(now[:shared]).rstrip())
        markers = "".join(quote if one.marker == "> " else one.marker for one in opened)
        first, *rest = text.split("\n")
        lines.append(indent(now[:shared]) + markers + first)
        lines += [indent(now) + line if line else indent(now).rstrip() for line in rest]
        before = now
    return "".join(line + "\n" for line in lines)


def _adjoins(closed: tuple[Container, ...], opened: tuple[Container, ...], nested: bool) -> bool:
    """Whether a list item can follow without a blank line: after its sibling, or to open an inner list."""
    if not opened or opened[0].marker == "> ":
        return False
    if closed:
        return closed[0].parent == opened[0].parent and closed[0].marker != "> "
    return nested and opened[0].marker in ("- ", "1. ")
