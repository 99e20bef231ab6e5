"""What differs from one visit to the next, though nobody has changed the page."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from ..data.content.media import live_address
from ..data.page import Page
from ..data.sources.addresses import COPY_PREFIX
from ..data.sources.kinds import path_of

_UNITS = """
    seconds? secs? minutes? mins? hours? hrs? days? weeks? wks? months? mos? years? yrs? moments? [smhdwy]
    sekunden? minuten? stunden? std tag(?:en)? wochen? monat(?:en)? jahr(?:en)? secondes? heures? jours?
    semaines? mois ans? segundos? minutos? horas? d[ií]as? semanas? m[eê]s(?:es)? a[nñ]os? second[oi]
    minut[oiy] or[ae] giorn[oi] settiman[ae] mes[ei] ann[oi] seconden minuut uur dag(?:en|ar)? weken
    maand(?:en)? jaar minuter timm(?:e|ar) godzin[yę]? dni секунд[уы]? минут[уы]? час(?:а|ов)? день
    дн(?:я|ей) недел[юиь] месяц(?:а|ев)? года? лет"""
_COUNT = r"(?:\d{1,4}\s?|(?:an?|one|two|three|a few|several|eine[rm]|une?|un[ao]|uma?|een)\s)"
_ROUGHLY = r"(?:(?:about|over|almost|less than|etwa|environ)\s)?"
_AGE = rf"{_ROUGHLY}(?:{_COUNT}(?:{'|'.join(_UNITS.split())})\b\.?,?\s?(?:and\s)?){{1,3}}"
# A time that is told from now. One that lies ahead, as in "ships in 3 days", is a promise and counts.
RELATIVE_TIME = re.compile(
    rf"(?<![a-z\d])(?:{_AGE}(?:ago|fa|geleden|sedan|temu|atrás|назад)"
    rf"|(?:vor|il y a|hace|há)\s{_AGE}(?<![\s,.])"
    r"|just now|(?:moments|seconds) ago|yesterday|gerade eben|à l['’]instant|только что)(?![a-z])"
    r"|\d{1,4}\s?(?:秒|分[钟鐘]?|小[时時]|時間|天|日|[周週]間?|[个個ヶか]月|年)前|刚刚|剛剛|たった今"
    r"|\d{1,4}\s?(?:초|분|시간|일|주|개월|년)\s?전",
    re.IGNORECASE,
)
_TRACKING = re.compile(
    r"(utm_\w+|[a-z]{1,4}clid|mc_[ce]id|_ga|_gl|_hs\w+|(php|j|asp)?sess(ion)?_?id|_?(wp)?nonce|csrf\w*|_)=",
    re.IGNORECASE,
)
_SESSION = re.compile(r";jsessionid=[^?#]*", re.IGNORECASE)
_COPY = re.compile(rf"file:.*/{re.escape(COPY_PREFIX)}[^/]+/")


def address_keys(page: Page, addresses: Iterable[str], known: dict[str, str]) -> dict[str, str]:
    """For each address, a key that it shares with its counterpart in another version of the page.

    Two versions in two folders or on two hosts have the same links if they write them alike. `known` gathers
    the forms of the addresses that have been seen, so pass the same one for both versions.
    """
    addresses = set(addresses) - {""}
    homes = _homes(page, addresses)
    forms = {address: _forms(address, homes) for address in sorted(addresses)}
    keys = {
        address: next((known[form] for form in all if form in known), all[0])
        for address, all in forms.items()
    }
    known |= {form: keys[address] for address, all in forms.items() for form in all}
    return keys | {"": ""}


def _homes(page: Page, addresses: set[str]) -> list[SplitResult]:
    """Where the page's relative links may start from."""
    path = path_of(page.source) if page.source else None
    copy = next(filter(None, map(_COPY.match, addresses)), None)
    homes = page.url, path and Path(path).resolve().as_uri(), copy and f"{copy[0]}page.html"
    return [urlsplit(live_address(home)) for home in homes if home]


def _forms(address: str, homes: list[SplitResult]) -> list[str]:
    """The address whole, as it is reached from the page, and from the site's root; all without tracking."""
    with suppress(ValueError):
        parts = urlsplit(_SESSION.sub("", address))
        parts = parts._replace(
            query="&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
        )
        forms, rest = [parts.geturl()], f"?{parts.query}#{parts.fragment}"
        for home in homes:
            if home[:2] == parts[:2] and parts.path.startswith("/"):
                if parts.path == home.path:
                    forms.append(f"#{parts.fragment}" if parts.query == home.query else rest)
                folder = posixpath.dirname(home.path) or "/"
                forms += [f"./{posixpath.relpath(parts.path, folder)}{rest}", parts.path + rest]
        return forms
    return [address]
