"""The fields of one item of a listing, each from inside that item."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from ..boxes import areas, sizes
from ..nodes import Nodes
from .lines import write_text
from .media import PLACEHOLDER, live_address, picture_address
from .parts import Paragraph, Part, Span, Table
from .prices import Sum, sums
from .reader import meaning_of
from .units import read_unit

SPONSORED = re.compile(
    r"\W*(ads?|advert(isement|orial)?|(sponsored|promoted)"
    r"( (listing|product|post|content|result|link|item|ad|job)s?| by .{1,40})?"
    r"|paid (post|content|partnership|placement)|anzeigen?|werbung|gesponser[tn]\w*( \w+)?"
    r"|sponsoris[ée]e?s?|publicit[ée]|patrocinad[oa]s?|publicidade?|sponsorizzat[oa]|gesponsord|advertentie"
    r"|sponsorowane|реклама|广告|廣告|推广|広告|スポンサー|광고)\W*",
    re.I,
)
_ICON = 32  # pixels; a picture narrower or lower than this is an icon, a rating or a badge
_PROSE = 80  # characters; a sum in a longer text is only spoken of
_LETTER = re.compile(r"[^\W\d_]")


class _Phrase(NamedTuple):
    """Words of one line that have one link and one size."""

    text: str
    row: int
    href: str
    level: int


def fields_of(nodes: Nodes, rows: list[int], places: list[str]) -> dict[str, Any]:
    """`rows` are the item's subtrees, and `places` is what `prices.places_of` gives for the page."""
    parts = read_unit(nodes, rows)
    lines = list(_lines(parts))
    inner = [row for root in rows for row in range(root, nodes.tree.end[root])]
    phrases = [phrase for spans, level in lines for phrase in _phrases(nodes, spans, level)]
    title = _title(nodes, [one for one in phrases if not SPONSORED.fullmatch(one.text)])
    described = (span.picture[1] for spans, _ in lines for span in spans if span.picture and span.picture[1])
    price, old_price = _prices(nodes, lines, title, places)
    return {
        "text": write_text(parts).removesuffix("\n"),
        "title": title.text if title else next(described, None),
        "url": _leading(title.href if title else "") or _url(nodes, inner, phrases),
        "image": _image(nodes, inner),
        "price": price,
        "old_price": old_price,
        "sponsored": _is_sponsored(nodes, inner, phrases, lines),
    }


def _lines(parts: list[Part]) -> Iterator[tuple[list[Span], int]]:
    """The spans of each paragraph or cell, with its level as a heading."""
    for part in parts:
        if isinstance(part, Paragraph):
            yield part.spans, part.level
        elif isinstance(part, Table):
            yield from ((cell, 0) for line in part.cells for cell in line)


def _phrases(nodes: Nodes, spans: list[Span], level: int) -> Iterator[_Phrase]:
    def style(span: Span) -> object:
        if level and not SPONSORED.fullmatch(span.text):
            return level
        return span.text == "\n" or (span.href, span.href or nodes.font_size.item(span.row))

    for _, run in groupby((span for span in spans if span.text and not span.struck), style):
        own = list(run)
        if text := " ".join("".join(span.text for span in own).split()):
            first = next(span for span in own if span.text.strip())
            href = max(own, key=lambda span: len(span.text) * bool(span.href)).href
            yield _Phrase(text, first.row, href, level)


def _title(nodes: Nodes, phrases: list[_Phrase]) -> _Phrase | None:
    """The most prominent words that are no price, button or paragraph."""

    def is_name(phrase: _Phrase) -> bool:
        rest = phrase.text
        for found in reversed(list(sums(rest[:200], []))):
            rest = rest[: found.start] + rest[found.stop :]
        return len(_LETTER.findall(rest)) > (0 if rest == phrase.text else 8)

    def prominence(place: int) -> float:
        text, row, href, level = names[place]
        pressed = any(survey.tag[one] == "button" for one in survey.ancestors(row, 3))
        weight = nodes.font_size.item(row) * (1.15 if nodes.font_weight[row] >= 600 else 1)
        weight *= (1.6 if level else 1) * (1.25 if href else 1) * (0.3 if pressed else 1)
        weight *= 0.7 if len(text) > 150 or _LABEL.fullmatch(text) else 1
        return weight * min(len(text), 24) ** 0.12 * 0.97 ** min(place, 8)

    survey, names = meaning_of(nodes).survey, list(filter(is_name, phrases))
    return names[max(range(len(names)), key=prominence)] if names else None


_LABEL = re.compile(
    r"\W*((read|learn|see|view|show) (more|details|all)"
    r"|(add to|buy|shop|order|book) \w+|details|more|new|sale|sold out"
    r"|reply|in den warenkorb|weiterlesen|ajouter au panier)\W*",
    re.I,
)


def _leading(address: str) -> str | None:
    """`address`, unless it leads nowhere or runs a script."""
    return None if address.endswith("#") else live_address(address) or None


def _url(nodes: Nodes, inner: list[int], phrases: list[_Phrase]) -> str | None:
    """Where most of the item leads, be it by a link around it or by an empty one laid over it."""
    shares: dict[str, float] = defaultdict(float)
    for row in inner:
        own = nodes.attributes[row]
        address = own.get("href" if nodes.tag[row] == "a" else "data-href")
        if address and (nodes.shown[row] or not nodes.shown[inner[0]] or nodes.display[row] != "none"):
            shares[address] += float(areas(nodes.extent[row]))
    ranked = [*sorted(shares, key=lambda address: -shares[address]), *(phrase.href for phrase in phrases)]
    return next(filter(None, map(_leading, ranked)), None)


def _image(nodes: Nodes, inner: list[int]) -> str | None:
    """The largest picture, or else one that has not been given a size yet."""
    meaning, found = meaning_of(nodes), []
    for row in inner:
        own = nodes.attributes[row]
        choices = [picture_address(meaning.survey, row), own.get("srcset")] if nodes.tag[row] == "img" else []
        choices += [own.get(name) for name in ("poster", "data-bg", "background")]
        real = (live_address(one) for one in choices if one and not PLACEHOLDER.match(one.rpartition("/")[2]))
        if not (address := next(filter(None, real), "")):
            continue
        if nodes.visible[row] and sizes(nodes.box[row]).min() >= _ICON:
            # A picture counts for more than the ground that it lies on.
            found.append((float(areas(nodes.box[row])) * (8 if nodes.tag[row] == "img" else 1), address))
        elif "data-src" in own or (not nodes.visible[row] and meaning.reach.found[row]):
            found.append((0, address))
    return max(found, key=lambda one: one[0])[1] if found else None


def _prices(
    nodes: Nodes, lines: list[tuple[list[Span], int]], title: _Phrase | None, places: list[str]
) -> list[dict[str, Any] | None]:
    """The price and the old price."""
    spans: list[Span] = []
    for line, _ in lines:
        for _, run in groupby(line, lambda span: span.struck):
            spans += [*(span for span in run if span.text), Span("\n", 0)]
    pieces = ["\t" if span.text == " " else span.text for span in spans]
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    ranked: tuple[list[tuple[tuple[float, ...], Sum]], ...] = [], []
    for found in sums(text, places):
        digit = next(at for at in range(found.start, found.stop) if text[at].isdigit())
        span = spans[bisect_right(ends, digit)]
        # "Gift card $50" is a name, unless the item says nothing else.
        in_title = (
            title is not None and span.row == title.row and (title.level or title.href) and len(lines) > 1
        )
        if found.sense != "other" and len(span.text) <= _PROSE and not in_title:
            rank = (found.sense == "rate", -nodes.font_size.item(span.row), found.start)
            ranked[span.struck or found.sense == "former"].append((rank, found))
    # A "regular price" that nothing undercuts is the price.
    if not ranked[0] and ranked[1] and not any(span.struck for span in spans):
        ranked = ranked[::-1]
    best = (min(own)[1] if own else None for own in ranked)
    return [
        one
        and {
            "text": " ".join(text[one.start : one.stop].split()),
            "amount": one.amount,
            "currency": one.currency,
        }
        for one in best
    ]


def _is_sponsored(
    nodes: Nodes, inner: list[int], phrases: list[_Phrase], lines: list[tuple[list[Span], int]]
) -> bool:
    """Whether the item has a label that says so, in words of their own, or a link that is marked as paid."""
    labels = [part for phrase in phrases if len(phrase.text) < 80 for part in re.split("[·•|]", phrase.text)]
    for spans, _ in lines:
        # A badge may share a line with other words, but a word in bold is part of its sentence.
        ends = [span for span in spans if span.text.strip()]
        labels += [span.text for span in ends[:1] + ends[-1:] if not span.bold or span.text.istitle()]
        labels += [span.picture[1] for span in spans if span.picture]
    if any(SPONSORED.fullmatch(label) for label in labels):
        return True
    return any("sponsored" in nodes.attributes[row].get("rel", "").lower().split() for row in inner)
