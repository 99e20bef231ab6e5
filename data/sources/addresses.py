"""Web addresses as people type them, and as they may be shown."""

import re
from urllib.parse import urljoin, urlsplit

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_BARE = re.compile(
    r"(?:[^\s/@]+@)?"
    r"(?P<host>localhost|\d+(?:\.\d+){3}|\[[\da-f:]+\]|(?:[\w-]+\.)+(?P<ending>[^\W\d_][\w-]+)|[\w-]+(?=:\d))"
    r"(?::(?P<port>\d+))?(?:[/?#].*)?",
    re.IGNORECASE,
)
# A name that ends like this is a file that is missing, not a site.
_FILE_ENDINGS = (
    *("html", "htm", "xhtml", "mhtml", "mht", "png", "jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff"),
    *("avif", "svg", "pdf", "txt", "urls", "list", "csv", "tsv", "json", "jsonl", "xml", "php", "gz"),
    *("zip", "warc"),
)
_USER = re.compile(r"^((?:[a-z][a-z0-9+.-]*:)?//)[^/?#]*@", re.IGNORECASE)
_SECRET = re.compile(
    r"([?&#;](?:(?:access|auth|id|refresh)?[_-]?token|api[_-]?key|(?:client_)?secret|passw(?:or)?d|pwd"
    r"|[jp]?sessionid|phpsessid)=)[^&#]+",
    re.IGNORECASE,
)


def as_url(text: str) -> str | None:
    """`text` with its scheme, or None if it does not look like an address."""
    text = text.strip()
    if _SCHEME.match(text):
        return text
    match = _BARE.fullmatch(text)
    if not match or (match["ending"] or "").lower() in _FILE_ENDINGS:
        return None
    # As in a browser's address bar: machines without a public name seldom have a certificate.
    secure = match["port"] == "443" or (match["ending"] and not match["port"])
    return f"{'https' if secure else 'http'}://{text}"


def same_origin(own: str, to: str) -> bool:
    """Whether `to` is at the origin of `own`, or is that site's move from HTTP to HTTPS."""
    first, second = urlsplit(own), urlsplit(to)
    ports = [part.port or (443 if part.scheme == "https" else 80) for part in (first, second)]
    same = (second.scheme, ports[1]) == (first.scheme, ports[0])
    return first.hostname == second.hostname and (same or (second.scheme, ports) == ("https", [80, 443]))


def without_secrets(url: str) -> str:
    """`url` without its user name and password, and without the values of tokens in its query."""
    if "@" in url:
        url = _USER.sub(r"\1", url)
    return _SECRET.sub(r"\1", url) if "=" in url else url


def absolute(base: str, address: str) -> str:
    """A link's target as it may be stored: whole, without secrets, and "" for inline data."""
    if address.startswith("data:"):
        return ""
    try:
        return without_secrets(address if address.startswith("https://") else urljoin(base, address))
    except ValueError:
        return ""
