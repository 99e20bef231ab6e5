"""Keeping the secrets in a page's own address out of everything that is written.

No list of secret names is complete, so the rule is the other way round: a value is shown only if it is known
to be harmless. Any other gives way to a digest, which keeps two addresses apart.
"""

import hashlib
import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote, unquote

# The second form is a password with a bare "/", "?" or "#" in it.
_LOGIN = re.compile(r"^((?:[a-z][a-z0-9+.-]*:)?//)(?:[^/?#]*|[^/?#@:\[]*:(?!\d*[/?#]).*)@", re.IGNORECASE)
# These are emptied, in links too: they never tell pages apart, and a weak password's digest can be guessed.
_TOKEN = re.compile(
    r"([?&#;](?:(?:access|auth|id|refresh)?[_-]?token|api[_-]?key|(?:client_)?secret|passw(?:or)?d|pwd"
    r"|[jp]?sessionid|phpsessid)=)[^&#]+",
    re.IGNORECASE,
)
_HARMLESS_NAME = re.compile(
    r"(?:article|cat|category|item|node|page|post|product|story|tag|thread|topic)(?:[_-]?id)?|id|p|paged|sku"
    r"|slug|title|name|q|query|search|lang|language|locale|hl|sort|order|view|tab|type|format|v|version"
    r"|year|month|day|date|offset|start|limit|utm_(?:source|medium|campaign|term|content)"
    r"|keywords?|authors?|design(?:er)?|shipping|(?:zip|post|postal|country)[_-]?code",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(r"sig|key|token|jwt|secret|pass|auth|cred|sess|code|pin|otp|ticket", re.IGNORECASE)
_REDACTED = re.compile(r"redacted-[0-9a-f]{8}")
_PARTS = re.compile(
    r"(?P<path>(?P<site>(?i:https?)://[^/?#;]*|)[^?#]*)(?P<query>[^#]*)(?P<fragment>.*)", re.DOTALL
)
_PARAMETER = re.compile(r"(?<=[?&;#])[^&;#]+")
_IN_PATH = re.compile(r"(?<=;)[^;/=]+=[^;/]+|(?<![\w-])eyJ[\w-]+\.[\w-]+\.[\w-]*")  # or a JSON Web Token
# A path names the page, so a generated name in it is a secret only after a word that says so.
_PATH_CUE = re.compile(
    r"(?<![a-z])(?:tokens?|secrets?|keys?|sig|signed|signature|hmac|o?auth|session|private|shared?|reset|verify"
    r"|confirm|activate|invite|invitation|magic|login|unsubscribe|(?:web)?hooks?)(?![a-z])",
    re.IGNORECASE,
)
_GENERATED = re.compile(r"(?<=[/=])[\w~%+-]{12,}(?![^/.;&])")
_WORDS = re.compile(r"[\w .,:/!'()+\[\]-]{0,120}")


def without_tokens(url: str) -> str:
    """A link without its login and the values of tokens. All else stays, so that it still leads there."""
    if "@" in url:
        url = _LOGIN.sub(r"\1", url)
    return _TOKEN.sub(r"\1", url) if "=" in url else url


@lru_cache(256)
def without_secrets(url: str) -> str:
    """A page's own address as it may be shown. A second call changes nothing."""
    return _each_parameter(without_tokens(url), _shown)


@lru_cache(256)
def concealer(url: str) -> Callable[[str], str] | None:
    """What takes the credentials of `url` out of a text that repeats them; None if it has none."""
    stand_ins: dict[str, str] = {}
    sure: set[str] = set()  # those that can be no words of the page's own

    def note(parameter: str, path: str) -> str:
        name, value = _split(parameter)
        secret = len(value) >= 6 and (_SECRET_NAME.search(name) or not _is_words(value, 8))
        if secret and not _HARMLESS_NAME.fullmatch(name) and not _REDACTED.fullmatch(value):
            stand_in = "" if _TOKEN.match(f"?{parameter}") else _split(_shown(parameter, path))[1]
            forms = (value, unquote(value), quote(unquote(value), safe=""), quote(value, safe=""))
            stand_ins.update(dict.fromkeys(forms, stand_in))
            if (_SECRET_NAME.search(name) or value in url.partition("?")[0]) and not _is_words(value, 8):
                sure.update(forms)
        return parameter

    _each_parameter(_LOGIN.sub(r"\1", url), note)
    if not stand_ins:
        return None
    # The others only where they stand as in an address.
    choices = (
        re.escape(value) if value in sure else rf"(?:(?<=[=?#])|(?<=%3[Dd])){re.escape(value)}(?![\w-])"
        for value in sorted(stand_ins, key=len, reverse=True)
    )
    pattern = re.compile("|".join(choices))
    return lambda text: pattern.sub(lambda match: stand_ins[match[0]], text)


def _each_parameter(url: str, change: Callable[[str, str], str]) -> str:
    """Apply `change(parameter, path)` to each part of an address that may hold a secret."""
    parts = _PARTS.fullmatch(url)
    assert parts
    path = _IN_PATH.sub("", parts["path"])
    changed = _IN_PATH.sub(lambda match: change(match[0], path), parts["path"])
    if parts["site"] and (cue := _PATH_CUE.search(changed, parts.end("site"))):
        start, rest = changed[: cue.end()], changed[cue.end() :]
        rest = _GENERATED.sub(lambda name: name[0] if _is_slug(name[0]) else change(name[0], start), rest)
        changed = start + rest
    changed += _PARAMETER.sub(lambda match: change(match[0], path), parts["query"])
    route, mark, query = parts["fragment"].partition("?")
    if not _is_words(route[1:], 8):
        route = _PARAMETER.sub(lambda match: change(match[0], path), route)
    return changed + route + _PARAMETER.sub(lambda match: change(match[0], path), mark + query)


def _split(parameter: str) -> tuple[str, str]:
    """Its name and value. What has no plain name is all value."""
    name, equals, value = parameter.partition("=")
    return (name, value) if equals and _is_words(name, 12) else ("", parameter)


def _shown(parameter: str, path: str) -> str:
    name, value = _split(parameter)
    if _HARMLESS_NAME.fullmatch(name):
        harmless = _is_words(value, 12)
    else:  # a count or a flag
        plain = r"\d{1,3}|true|false|yes|no" if name else r"\d{1,3}|[a-z]{1,5}"
        harmless = not _SECRET_NAME.search(name) and re.fullmatch(plain, value)
    if harmless or not value or _REDACTED.fullmatch(value):
        return parameter
    digest = hashlib.sha256(f"{path} {parameter}".encode(errors="replace")).hexdigest()[:8]
    return f"{name}{'=' * bool(name)}redacted-{digest}"


def _is_slug(name: str) -> bool:
    """Whether a name in a path is words, perhaps with an id after them, as in `how-to-bake-3f2a9c1b7d4e`."""
    return _is_words(name, 8) or not unquote(name).isascii() or bool(re.match(r"(?:[a-z]{1,14}-){3}", name))


def _is_words(text: str, length: int) -> bool:
    """Whether `text` reads as words and numbers: no run of `length` characters in it looks generated."""
    text = unquote(text)
    runs = re.findall(rf"[A-Za-z0-9]{{{length},}}", text)
    plain = (
        re.fullmatch(r"\d{1,15}|[A-Za-z][a-z]{1,19}|[A-Z]?[a-z]{2,14}(?:[A-Z][a-z]{1,14}){1,4}", run)
        for run in runs
    )
    return bool(_WORDS.fullmatch(text)) and all(plain)
