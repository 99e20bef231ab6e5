"""Telling a blank page or an error page, which a server may well send as a success, from a new version."""

import re
from collections.abc import Iterable

from ..data.boxes import sizes
from ..data.errors import PagecutError
from ..data.segmentation import Segmentation
from .marks import ScreenMarks
from .reading import Version

_MOST_WORDS = 120  # in the main region of an error page; an article about an error has more
_FEW_WORDS, _FEW_MARKS = 40, 12  # on the whole of a bare notice
_SHRUNK = 8  # how many times more the page held before
# Each of these says that a page is not the one asked for, with up to `_EXTRA_WORDS` around it.
_PHRASES = re.compile(
    r"""\b(?:(?:error|http|status|code|fehler|erreur)\W{1,3}[45]\d\d|[45]\d\d\W{1,3}(?:error|forbidden|unauthorized)
    |(?:page|file|[45]\d\d)\W{1,3}(?:was\ )?not\ found
    |page\ .{0,30}(?:n['’]t|not)\ (?:exist|be\ found|available)
    |(?:n['’]t|not)\ find\ (?:that|the|this)\ page
    |(?:server|application|database|internal|unexpected|fatal)\ error
    |error\ (?:has\ )?occurred|error\ establishing\ a\ database\ connection|something\ went\ wrong
    |(?:service|site|page|temporarily|currently)\ (?:is\ )?(?:temporarily\ |currently\ )?unavailable
    |bad\ (?:gateway|request)|gateway\ time-?out|too\ many\ requests|access\ (?:is\ )?denied|request\ blocked
    |you\ have\ been\ blocked|(?:down\ for|under|undergoing)\ (?:scheduled\ )?maintenance
    |be\ (?:right\ back|back\ soon)|site\ can['’]t\ be\ reached|checking\ your\ browser
    |you\ are\ (?:a\ )?human|are\ you\ a\ robot
    |(?:enable|requires)\ javascript|seite\ (?:wurde\ )?nicht\ gefunden|page\ (?:introuvable|non\ trouvée)
    |p[aá]gina\ (?:no|não|non|niet)\ (?:encontrada|trovata|gevonden)|страница\ не\ найдена)\b
    |页面不存在|页面未找到|找不到页面|ページが見つかりません""",
    re.IGNORECASE | re.VERBOSE,
)
_EXTRA_WORDS = 5
# These say so only where they are the whole headline.
_HEADLINES = re.compile(
    r"\W*(?:40[0-9]|410|429|50[0-4]|52\d|error|oops|not found|forbidden|unauthorized|just a moment"
    r"|attention required|loading|please wait)\W*",
    re.IGNORECASE,
)
_ABOUT = re.compile(
    r"\b(?:how|why|what|fix(?:ing|ed|es)?|debugging|handling|explained|guide)\b", re.IGNORECASE
)


def check_text(version: Version, result: Segmentation) -> None:
    nodes, passages = version.page.require_nodes("this"), version.passages
    words = [word for passage in passages for word in passage.words]
    if not any(not word.picture or sizes(nodes.box[word.row]).min() >= 100 for word in words):
        raise PagecutError(f"{result.source}: is a blank page")
    main = [
        passage
        for i, passage in enumerate(passages)
        if len(words) <= _MOST_WORDS or not (entry := version.entry(i)) or entry.region.role in ("main", None)
    ]
    headlines = [one for one in passages if nodes.tag[one.holder] == "h1"][:2] + main[:1]
    headlines += [one for one in main if one.heading][:1]
    if sum(len(passage.words) for passage in main) <= _MOST_WORDS:
        _check_headlines(result, [*re.split(r" [-–—|·:]+ ", result.title), *(one.text for one in headlines)])


def check_pixels(marks: ScreenMarks, result: Segmentation) -> None:
    if not len(marks.boxes):
        raise PagecutError(f"{result.source}: is a blank page")
    lines = [line for block in result.blocks for line in block.text.splitlines() if line]
    if sum(len(line.split()) for line in lines) <= _MOST_WORDS:
        _check_headlines(result, lines[:2])


def check_shrunk(result: Segmentation, before: int, now: int, kept: int, words: bool) -> None:
    """A notice in any language: a few `words`, or else marks, of which hardly any are `kept` from before."""
    if now <= (_FEW_WORDS if words else _FEW_MARKS) and before >= _SHRUNK * now and 4 * kept <= now:
        raise PagecutError(
            f"{result.source}: looks like an error page: a short notice has replaced all that it showed"
        )


def _check_headlines(result: Segmentation, headlines: Iterable[str]) -> None:
    for headline in headlines:
        rest, phrases = _PHRASES.subn("", headline)
        if _HEADLINES.fullmatch(headline) or (
            phrases and len(rest.split()) <= _EXTRA_WORDS and not _ABOUT.search(rest)
        ):
            raise PagecutError(f"{result.source}: looks like an error page: it says {headline!r}")
