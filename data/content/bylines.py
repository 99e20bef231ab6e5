"""Who wrote a page."""

import re
from collections.abc import Callable, Iterable, Iterator

from selectolax.lexbor import LexborNode

from .clues import Clues, lines_of, tidy

_NAMES = "author article:author parsely-author sailthru.author dc.creator dcterms.creator byl"
_BY = (
    r"(?:(?:written|posted|published|story|words|text|geschrieben|gespeichert|submitted|verfasst|veröffentlicht|erstellt"
    r"|gepostet|ein (?:artikel|beitrag|gastbeitrag|kommentar)|écrit|publié|escrito|publicado) )?"
    r"(?:by|von|par|por|door)\b:?"
    r"|(?:redaktion|authors?|autor(?:in|en|a)?|auteur|autore|text|автор|作者|著者) ?[:：]"
)
_LEAD = re.compile(rf"(?:^|[|·•–,/-] |\d )(?:{_BY}) ?", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:about|über|the|den|die|der|all|more|view|posts?|authors?|autor(?:in|en)?|auteur|\W)+", re.IGNORECASE
)
# What follows a name: a date, a place, a job or a handle.
_TRAIL = re.compile(r"(?:[|·•(/@]|\s[–—-]\s|\s\d).*")
_SHOWN_TRAIL = re.compile(r"\s(?:on|am|in|at|for|für|le|[Uu]pdated|[Pp]ublished|[Pp]osted)\b.*")
_CREDIT = re.compile(rf"(?:{_BY})(?: |$)", re.IGNORECASE)
_OTHER_WORK = re.compile(r"design|theme|template|powered|made|develop|distribut|©|photo|foto", re.IGNORECASE)
_ARCHIVE = re.compile(r".*\b(?:posts|articles|beiträge|artikel) (?:by|von) ", re.IGNORECASE)
_BETWEEN = re.compile(r"\s*[,;&、]\s*|\s+(?:and|und|et|y|e)\s+")
_PARTICLES = frozenset("von van de der den del della di da do dos du la le el al bin zu ter ten".split())  # noqa: SIM905
_NOBODY = re.compile(
    r"admin(istrator)?|webmaster|super user|unknown|no author|null|none|undefined|user|[\W\d]*", re.IGNORECASE
)
_DECLARED = '[itemprop~="author"], [itemprop~="creator"], [rel~="author"], .p-author'
_MARKED = (
    '[class*="author" i], [class*="byline" i], [class*="autor" i], [class*="auteur" i], [id*="author" i]'
)
_LINKED = 'a[href*="/author/"], a[href*="/autor/"], a[href*="/authors/"], a[href*="/autoren/"]'
_LONGEST = 60  # characters of a name


def author(clues: Clues) -> str:
    """The names, joined by "; ". The site's own name counts only if nobody else is named."""
    sites = {
        _letters(name)
        for name in clues.meta("og:site_name application-name") + clues.first_linked("publisher")
    }
    fallback = ""
    for names in _candidates(clues):
        names = list(dict.fromkeys(names))
        if people := [name for name in names if _letters(name) not in sites and not _NOBODY.fullmatch(name)]:
            return "; ".join(_completed(people, clues))
        fallback = fallback or "; ".join(name for name in names if not _NOBODY.fullmatch(name))
    return fallback


def _completed(names: list[str], clues: Clues) -> list[str]:
    """Publishing systems often declare one author of several, or a first name, where the page has more."""
    others = (*_after_lead(clues.lines_near_headline), _names(clues.meta("author")))
    for more in others:
        fuller = (len(more) > len(names) or " " not in names[0]) and all(map(_is_name, more))
        if fuller and all(_letters(name) in _letters("".join(more)) for name in names):
            return more
    return names


def _letters(name: str) -> str:
    return re.sub(r"\W", "", name.lower())


def _candidates(clues: Clues) -> Iterator[list[str]]:
    """Lists of names, the surest first."""
    yield _names(clues.meta("citation_author"), inverted=True)
    for values in clues.linked("author"):
        yield _names(values)
    for node in clues.own(_DECLARED):
        yield _in_element(node, declared=True)
    for node in clues.own(_MARKED):
        yield _in_element(node, declared=False)
    yield from _after_lead(clues.lines_near_headline)
    for name in _NAMES.split():
        yield _names(clues.meta(name), inverted=name.startswith("dc"))
    for node in clues.own(_LINKED):
        yield _in_element(node, declared=True)
    # Credits that differ are those of teasers or comments.
    if len(credits := set(map(tuple, _after_lead(clues.lines, _CREDIT.match)))) == 1:
        yield list(credits.pop())


def _names(values: Iterable[str], inverted: bool = False) -> list[str]:
    """The names in some bylines. If `inverted`, a comma stands between surname and first name."""
    names = []
    for value in values:
        if "://" in value or value.startswith(("/", "www.")) or re.fullmatch(r"\S+@\S+", value):
            continue
        if lead := _LEAD.match(value) or _ARCHIVE.match(value[:1000]):
            value = value[lead.end() :]
        value = _TRAIL.sub("", value[:1000])
        pair = value.split(", ")
        if len(pair) == 2 and ";" not in value and (inverted or "".join(pair).isalpha()):
            value = f"{pair[1]} {pair[0]}"
        first, *others = (name.strip(" :,-–©") for name in _BETWEEN.split(value))
        if _is_name(first) or not others:
            names += [first, *filter(_is_name, others)]
        else:  # one body's name, such as "Food and Drug Administration"
            names += map(str.strip, value.split(";"))
    return [name for name in names if 1 < len(name) <= _LONGEST and not _LABEL.fullmatch(name)]


def _is_name(text: str) -> bool:
    """Whether it is written as a person's full name is."""
    words = [word for word in text.split() if word not in _PARTICLES]
    if text.isalpha() and text.upper() == text.lower():  # in a script without capitals
        return len(text) <= 5
    return 2 <= len(words) <= 4 and all(
        word[0].isupper() and not word.endswith((":", "?", "!")) for word in words
    )


def _in_element(node: LexborNode, declared: bool) -> list[str]:
    inner = node.css('[itemprop="name"], .fn, [class*="name" i]')
    if content := (inner[0] if inner else node).attributes.get("content"):
        return _names([tidy(content)])
    lines = lines_of(inner[0] if inner else node)[:12]
    if found := next(filter(None, _after_lead(lines)), None):
        return found
    lines = [line for line in lines if not _LABEL.fullmatch(line)]
    names = _names([_joined(lines)])
    # A user name may be any one word, but only in an element that holds nothing else.
    alone = len(lines) == 1 and (declared or bool(inner) or " " not in lines[0])
    return names if names and (alone or _is_name(names[0])) else []


def _after_lead(
    lines: list[str], find: Callable[[str], re.Match[str] | None] = _LEAD.search
) -> Iterator[list[str]]:
    """The names after each "by"."""
    for index, line in enumerate(lines):
        if len(line) <= 120 and (lead := find(line)):
            if index and lead[0].strip().isalpha() and _OTHER_WORK.search(lines[index - 1][-30:]):
                continue
            rest = line[lead.end() :]
            names = _names([_joined([rest] * bool(rest) + lines[index + 1 : index + 8])])
            # After a bare "by", one word is a name only in an element of its own.
            sure = not rest or len(lead[0].strip(" |·•–,/-0123456789")) > 4
            if names and (_is_name(names[0]) or (sure and " " not in names[0])):
                yield names


def _joined(lines: list[str]) -> str:
    """The first line, and those that an "and" or a comma ties to it."""
    text = lines[0] if lines else ""
    for between, line in zip(lines[1::2], lines[2::2], strict=False):
        if not _BETWEEN.fullmatch(f" {between} "):
            break
        text += f"; {line}"
    return _SHOWN_TRAIL.sub("", tidy(text))
