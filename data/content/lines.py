"""Laying parts out as lines, and plain text: markers for lists, and tabs between a table's cells."""

from collections.abc import Callable, Iterable

from .parts import Container, Part, Table, plain


def write_text(parts: Iterable[Part]) -> str:
    return lay_out(parts, _plain_part, _plain_marker)


def _plain_marker(container: Container) -> tuple[str, str]:
    marker = "  " if container.marker == "> " else container.label or container.marker
    return marker, " " * len(marker)


def _plain_part(part: Part) -> str:
    if isinstance(part, Table):
        lines = ("\t".join(map(plain, line)).rstrip() for line in part.cells)
        return "\n".join(filter(None, lines))
    return part.text


def lay_out(
    parts: Iterable[Part], write: Callable[[Part], str], mark: Callable[[Container], tuple[str, str]]
) -> str:
    """What `write` makes of each part, in its lists and quotations.

    `mark` gives what stands before the first line in one of those, and before the others.
    """

    def indent(containers: Iterable[Container]) -> str:
        return "".join(mark(one)[1] for one in containers)

    lines: list[str] = []
    before: tuple[Container, ...] = ()
    for part in parts:
        if not (text := write(part)):
            continue
        now = part.containers
        if not now:
            lines += ("", text) if lines else (text,)
            before = now
            continue
        shared = sum(a == b for a, b in zip(before, now, strict=False))
        opened = now[shared:]
        if lines and not _adjoins(before[shared:], opened, nested=shared > 0):
            lines.append(indent(now[:shared]).rstrip())
        markers = "".join(mark(one)[0] for one in opened)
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
