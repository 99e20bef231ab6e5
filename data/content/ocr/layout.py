"""The lines of one block as paragraphs, lists, code and tables, in reading order."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import median

from ...nodes import TEXT
from .line import WIDE, Line, joined

# Distances are in ems.
_GUTTER = 1.0  # the least between two columns
_APART = 3.0  # between two texts on one line that do not belong together
_ROW_GAP = 2.5  # across all columns, this parts two rows of cards
_LEADING = 1.1  # the most between two lines of a paragraph
_CELL_LEADING = 0.7  # and of a table's cell
_MEASURE = 10  # a narrower column is not running text
_OTHER_COLOUR = 90  # a distance in RGB
_NEVER_TABLES = ("cards", "links", "navigation", "hero", "comments", "form", "actions")
_MARKER = re.compile(r"(?:[•·●○◦▪■□‣]\s*|(?P<number>[0-9]{1,3})[.)]\s+)(?=\S)")

Extent = tuple[float, float]


@dataclass
class Element:
    tag: str
    children: list["Element"] = field(default_factory=list)
    line: Line | None = None  # of a text or a picture
    marker: str = ""  # the number of a list's item


def arrange(lines: list[Line], role: str | None) -> Iterator[Element]:
    """Down the block; where lines stand side by side, as a table or else column by column."""
    flow: list[Line] = []
    for bands in _runs(_bands(lines)):
        own = [line for band in bands for line in band]
        abreast = [band for band in bands if len(_columns(band)) > 1]
        is_code = all(line.code for line in own)
        columns = _columns(own)
        if len(columns) < 2 or not abreast or is_code or (len(abreast) == 1 and _is_one_line(abreast[0])):
            flow += [line for band in bands for line in _across(band)]
            continue
        yield from _flow(flow)
        flow = []
        if _is_table(columns, len(abreast), role):
            yield _table(bands, columns)
        else:
            for part in _rows(own, columns) or columns:
                yield from arrange(part, "cards")
    yield from _flow(flow)


def _rows(lines: list[Line], columns: list[list[Line]]) -> list[list[Line]]:
    """The rows of cards or posts that `columns` hold; none if each column is to be read to its end."""
    *others, widest = sorted(joined(column).width for column in columns)
    if widest > 2 * others[-1]:  # names or labels, each beside its text
        rows = _split(lines, 1, _LEADING + 0.5)
        return rows if len(rows) > 1 else []
    widest_gap = max(_gaps(_bands(lines)), default=0) / _em(lines)
    rows = _split(lines, 1, max(_ROW_GAP, 0.7 * widest_gap))
    heights = [max(map(len, _columns(row))) for row in rows]
    return rows if len(rows) > 1 and sum(heights) > 2 and max(heights) <= 2 * min(heights) else []


def _gaps(bands: list[list[Line]]) -> list[float]:
    return [min(b.box[1] for b in below) - max(a.box[3] for a in above) for above, below in pairwise(bands)]


def _em(lines: Iterable[Line]) -> float:
    return median([line.size for line in lines if line.text] or [16])


def _split(lines: list[Line], axis: int, gap: float) -> list[list[Line]]:
    """The groups that white space of `gap` ems parts, across (axis 0) or down (axis 1)."""
    groups: list[list[Line]] = []
    reach, least = float("-inf"), gap * _em(lines)
    for line in sorted(lines, key=lambda line: line.box[axis]):
        if line.box[axis] - reach >= least:
            groups.append([])
        groups[-1].append(line)
        reach = max(reach, line.box[axis + 2])
    return groups


def _bands(lines: list[Line]) -> list[list[Line]]:
    return _split(lines, 1, -0.3)  # tightly set lines overlap a little


def _columns(lines: list[Line]) -> list[list[Line]]:
    return _split(lines, 0, _GUTTER)


def _runs(bands: list[list[Line]]) -> Iterator[list[list[Line]]]:
    """Bands in turn, kept together for as long as a gutter runs through them."""
    run: list[list[Line]] = []
    outline: list[Line] = []  # one line as wide as each column of the run
    for band in bands:
        columns = _columns([*outline, *band])
        if run and (len(outline) < 2 or len(columns) < 2 or len(columns) < len(outline) / 2 + 0.5):
            yield run
            run, columns = [], _columns(band)
        run.append(band)
        outline = [joined(column, "")._replace(text="x", size=_em(column)) for column in columns]
    if run:
        yield run


def _is_one_line(band: list[Line]) -> bool:
    return max(line.box[1] for line in band) < min(line.box[3] for line in band)


def _across(band: list[Line]) -> list[Line]:
    """The lines of a band, row by row."""
    pictures, lines = [line for line in band if not line.text], [line for line in band if line.text]
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        if not rows or (line.box[1] + line.box[3]) / 2 > rows[-1][0].box[3]:
            rows.append([])
        rows[-1].append(line)
    return [*pictures, *(piece for row in rows for piece in _pieces(sorted(row, key=lambda one: one.box[0])))]


def _pieces(row: list[Line]) -> list[Line]:
    """The lines of one row, joined where they are close. Code is always joined, and keeps its alignment."""
    pieces = row[:1]
    for line in row[1:]:
        last = pieces[-1]
        gap = line.box[0] - last.box[2]
        if last.code or gap < _APART * last.size:
            spaces = max(int(gap * len(last.text) / last.width), 1) if last.code else 1
            pieces[-1] = joined([last, line], " " * spaces)
        else:
            pieces.append(line)
    return pieces


def _is_prose(column: list[Line]) -> bool:
    widths = [line.width for line in column if line.text]
    full = sum(width > max(0.8 * max(widths), _MEASURE * _em(column)) for width in widths[:100])
    return full > max(1, min(len(widths), 100) / 2)


def _is_table(columns: list[list[Line]], rows: int, role: str | None) -> bool:
    """`rows` is the number of bands that have several cells."""
    worded = [column for column in columns if any(line.text for line in column)]
    if role in _NEVER_TABLES or len(worded) < 2:
        return False
    if role == "table":
        return rows > 1
    return rows > 2 and not any(map(_is_prose, worded)) and not any(line.code for line in worded[-1])


def _table(bands: list[list[Line]], columns: list[list[Line]]) -> Element:
    place = {line: at for at, column in enumerate(columns) for line in column}
    gaps = _gaps(bands)
    em, wide = _em(place), sorted(gaps)[len(gaps) * 3 // 4]
    rows = [list(bands[0])]
    for band, gap in zip(bands[1:], gaps, strict=True):
        wrapped = gap < wide - 0.3 * em or all(place[line] for line in band)
        if not (wrapped and gap < _CELL_LEADING * em):
            rows.append([])
        rows[-1] += band
    table = Element("table")
    for row in rows:
        cells = [[line for line in row if place[line] == at and line.text] for at in range(len(columns))]
        texts = [[Element(TEXT, line=joined(_across(cell)))] if cell else [] for cell in cells]
        table.children.append(Element("tr", [Element("td", text) for text in texts]))
    return table


def _flow(lines: list[Line]) -> Iterator[Element]:
    """Lines that stand one below the other."""
    measure = max((line.width for line in lines if line.text and not line.code), default=0)
    gaps = sorted(_gap(a, b) for a, b in pairwise(lines) if _follows(a, b))
    leading = min(gaps[len(gaps) // 4] + 0.3, _LEADING) if gaps else 0
    for kind, run in groupby(lines, lambda line: "pre" if line.code else "p" if line.text else "img"):
        if kind == "img":
            yield from (Element("p", [Element("img", line=line)]) for line in run)
        elif kind == "pre":
            yield Element("pre", [Element(TEXT, line=_listing(list(run)))])
        else:
            yield from _listed([_paragraph(own, measure) for own in _paragraphs(run, leading, measure)])


def _gap(above: Line, below: Line) -> float:
    return (below.box[1] - above.box[3]) / above.size


def _follows(a: Line, b: Line) -> bool:
    """Whether `b` stands below `a`, in type of the same size."""
    return bool(a.text and b.text) and _gap(a, b) > -0.6 and max(a.size, b.size) < 1.25 * min(a.size, b.size)


def _paragraphs(lines: Iterable[Line], leading: float, measure: float) -> list[list[Line]]:
    found: list[list[Line]] = []
    for line in lines:
        if found and _continues(found[-1], line, leading, measure):
            found[-1].append(line)
        else:
            found.append([line])
    return found


def _continues(paragraph: list[Line], line: Line, leading: float, measure: float) -> bool:
    last = paragraph[-1]
    if not _follows(last, line) or _gap(last, line) > leading:
        return False
    wraps, listed = _wraps(last, line, measure), _MARKER.match(paragraph[0].text)
    if marker := _MARKER.match(line.text):  # a sentence may end in a number at the start of a line
        return bool(marker["number"]) and wraps and not listed and last.text[-1].isalpha()
    if listed:
        return wraps or line.box[0] > paragraph[0].box[0] + line.size / 2
    if last.bold == line.bold and math.dist(last.colour, line.colour) < _OTHER_COLOUR:
        return True
    # A link or an emphasis may fill a line of running text.
    opening = line.text.split()[0].rstrip(".,")
    return wraps and (len(paragraph) > 1 or (opening.isalpha() and opening.islower()))


def _wraps(line: Line, following: Line, measure: float) -> bool:
    """Whether `line` ends only for lack of room. Beside a picture there is less than the whole `measure`."""
    first = 1 if WIDE.match(following.text) else len(following.text.split()[0])
    needed = following.width * first / len(following.text) + line.size
    if line.width + needed > 0.93 * measure:
        return line.width > 0.6 * _MEASURE * line.size
    return line.width > _MEASURE * line.size and following.text[0].islower() and line.text[-1] not in ".:;"


def _paragraph(lines: list[Line], measure: float) -> Element:
    runs = [[lines[0]]]
    for line, following in pairwise(lines):
        if not _wraps(line, following, measure):
            runs.append([])
        runs[-1].append(following)
    look = joined(lines)
    texts = [Element(TEXT, line=joined(run)._replace(size=look.size)) for run in runs]
    return Element("p", [one for text in texts for one in (Element("br"), text)][1:])


def _listed(paragraphs: list[Element]) -> Iterator[Element]:
    """`paragraphs`, with those that open with a bullet or a number made into lists."""
    for paragraph in paragraphs:
        first = paragraph.children[0]
        if first.line and (marker := _MARKER.match(first.line.text)):
            if marker["number"] and first.line.bold:  # a numbered heading
                continue
            first.line = first.line._replace(text=first.line.text[marker.end() :])
            paragraph.tag, paragraph.marker = "li", marker["number"] or ""
    for (tag, _), run in groupby(paragraphs, lambda one: (one.tag, bool(one.marker))):
        own = list(run)
        yield from [Element("ul", own)] if tag == "li" else own


def _listing(lines: list[Line]) -> Line:
    """Lines of code as one text, with their indents and the empty lines between them."""
    left, longest = min(line.box[0] for line in lines), max(lines, key=lambda line: line.width)
    steps = [b.box[3] - a.box[3] for a, b in pairwise(lines)]
    pitch, usual = longest.width / len(longest.text), max(min(steps, default=0), longest.size)
    text = "".join(
        "\n" * (1 + (step > 1.7 * usual)) + " " * round((line.box[0] - left) / pitch) + line.text
        for line, step in zip(lines, [0, *steps], strict=True)
    )
    return joined(lines)._replace(text=text[1:])
