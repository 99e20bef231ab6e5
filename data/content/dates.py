"""The day on which a page was published."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain

from .clues import Clues, lines_of

# English, German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian and Turkish.
_MONTHS = (
    "jan january januar jänner janvier janv enero ene janeiro gennaio januari stycznia января ocak",
    "feb february februar février févr fév febrero fevereiro fev febbraio februari lutego февраля şubat",
    "mar march märz mär mrz mars marzo março maart marca марта mart",
    "apr april avril avr abril abr aprile kwietnia апреля nisan",
    "may mai mayo maio maggio mei maja мая mayıs",
    "jun june juni juin junio junho giugno czerwca июня haziran",
    "jul july juli juillet juil julio julho luglio lipca июля temmuz",
    "aug august août agosto ago augustus sierpnia августа ağustos",
    "sep sept september septembre septiembre setembro settembre września сентября eylül",
    "oct october okt oktober octobre octubre outubro ottobre października октября ekim",
    "nov november novembre noviembre novembro listopada ноября kasım",
    "dec december dez dezember décembre déc diciembre dic dezembro dicembre grudnia декабря aralık",
)
_MONTH = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_YEAR, _DAY, _NAME = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>[0-3]?\d)", r"(?P<month>[^\W\d_]{3,12})"
_ORDINAL = r"(?:\.| ?(?:st|nd|rd|th|er|º))?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?(?:[-/.]|[年년] ?)(?P<month>[01]?\d) ?(?:[-/.]|[月월] ?){_DAY}",
        rf"{_DAY}{_ORDINAL}[ -]?(?:de |of )?{_NAME}\.?,?[ -](?:del? )?{_YEAR}",
        rf"\b{_NAME}\.? {_DAY}{_ORDINAL} ?,? {_YEAR}",
        rf"\b{_NAME} {_DAY} [\d:]{{8}} \w+ {_YEAR}",
        rf"{_DAY}(?P<mark>[./-]) ?(?P<month>[0-3]?\d)(?P=mark) ?{_YEAR}",
        r"(?<!\.)(?P<day>[0-3]\d)(?P<mark>[./])(?P<month>[0-3]\d)(?P=mark)(?P<year>\d\d)(?!\.\d)",
        rf"^{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)(?:\d{{4,6}})?",
    )
]
_STAMP = re.compile(r"[\d-]{10}T[\d:.]+(?:Z|[+-]00:?00)?$")  # in UTC, or in no zone
_FIRST_YEAR = 1991  # of the web; an earlier date is a system's zero, or is what the page tells of
_NAMES = """article:published_time og:article:published_time og:published_time citation_publication_date
    citation_date dcterms.issued dc.date.issued parsely-pub-date sailthru.date"""
_NAMED_PUBLISHED = re.compile(r"pub[a-z_.:-]{0,9}(date|time)|(date|time).?pub|published|created|issued")
_NAMED_DATE = re.compile(r"(^|[.:_-])date$")
_NAMED_CHANGED = re.compile(r"modified|updated|revised")
_SAYS_PUBLISHED = re.compile(
    r"(?:publi(?:shed|é|cado|cada|ziert)|posted|veröffentlicht|erstellt|erschienen|pubblicato|gepubliceerd"
    r"|opublikowano|опубликовано|发布|發布|发表|公開|\bdatum|\bdate:)",
    re.IGNORECASE,
)
_SAYS_CHANGED = re.compile(
    r"updated?|modifi|edited|aktualisier|geändert|änderung|bearbeitet|\bstand\b"
    r"|mis à jour|actualiza|atualiza|更新",
    re.IGNORECASE,
)
_LINKED = re.compile(r'"(?:datePublished|uploadDate|datePosted)"\s*:\s*"([^"]*)')  # even in broken JSON
_DECLARED = '[itemprop~="datePublished"], [property$="datePublished"], .published, .dt-published'
_MARKED = '[class*="date" i], [class*="datum" i], [class*="publish" i], [class*="posted" i], [id*="date" i]'
_LONGEST_LINE = 120  # characters; a date in a longer text is one that the text tells of


def published(clues: Clues, address: str, language: str) -> str:
    """As YYYY-MM-DD, in the publisher's time zone. Failing that, the day of the last change."""
    month_first = language in ("en", "en-US")
    for text in chain.from_iterable(_candidates(clues, address)):
        if not (day := read_day(text, month_first)):
            continue
        # A time stamp may be in another zone than the publisher's, whose day the page shows.
        shown = (
            chain(_in_address(address), _datelines(clues.lines_near_headline)) if _STAMP.match(text) else ()
        )
        local = next(filter(None, (read_day(text, month_first) for text in shown)), day)
        return local if abs(date.fromisoformat(local) - date.fromisoformat(day)).days == 1 else day
    return ""


def read_day(text: str, month_first: bool = False) -> str:
    """The first date in `text`. `month_first` settles how 03/04/2020 is meant."""
    if not re.search(r"\d\d", text[:300]):
        return ""
    matches = (match for form in _FORMS for match in form.finditer(text[:300]))
    days = ((match.start(), day) for match in matches if (day := _day(match, month_first)))
    return min(days, default=(0, ""))[1]


def _day(match: re.Match[str], month_first: bool) -> str:
    year, day = int(match["year"]), int(match["day"])
    month = int(match["month"]) if match["month"].isdecimal() else _MONTH.get(match["month"].lower(), 0)
    mark = match.groupdict().get("mark")
    if mark and day <= 12 and (month > 12 or (month_first and mark != ".")):
        day, month = month, day
    if year < 100:
        year += 1900 if year > 90 else 2000
    try:
        return date(year, month, day).isoformat() if _FIRST_YEAR <= year <= date.today().year + 1 else ""
    except ValueError:
        return ""


def _candidates(clues: Clues, address: str) -> Iterator[Iterable[str]]:
    """Texts that may hold the date, the surest first."""
    yield clues.meta(_NAMES)
    yield clues.first_linked("datePublished")
    yield clues.meta_like(_NAMED_PUBLISHED)
    yield _values(clues, _DECLARED)
    yield _in_address(address)
    yield clues.first_linked("dateCreated")
    yield _datelines(clues.lines_near_headline)
    yield _values(clues, "time")
    yield _after(_SAYS_PUBLISHED, clues.lines)
    yield clues.meta_like(_NAMED_DATE)
    yield _LINKED.findall("".join(clues.document.linked_data))
    yield _values(clues, _MARKED)
    yield clues.meta_like(_NAMED_CHANGED) + clues.first_linked("dateModified")
    yield _after(_SAYS_CHANGED, clues.lines)
    yield (line for line in clues.lines if len(line) <= _LONGEST_LINE // 2)


def _in_address(address: str) -> list[str]:
    return ["-".join(match) for match in re.findall(r"[/_-](\d{4})[/-](\d\d)[/-](\d\d)(?!\d)", address)]


def _values(clues: Clues, selector: str) -> Iterator[str]:
    for node in clues.own(selector):
        yield from filter(None, map(node.attributes.get, ("datetime", "content", "title")))
        if len(text := " ".join(lines_of(node))) <= _LONGEST_LINE:
            yield text


def _datelines(lines: list[str]) -> Iterator[str]:
    """The short lines, alone and with the next two, as a date may be set in three pieces."""
    for index, line in enumerate(lines):
        if len(line) > _LONGEST_LINE:
            yield line[:30]
        elif not _SAYS_CHANGED.search(re.split(r"\d", " ".join(lines[max(index - 1, 0) : index + 1]))[0]):
            yield line if len(line) > 10 else " ".join(lines[index : index + 3])[:30]


def _after(cue: re.Pattern[str], lines: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        if len(line) <= _LONGEST_LINE and (match := cue.search(line)):
            yield " ".join([line[match.end() :], *lines[index + 1 : index + 3]])[:45]
