"""Web addresses as people type them, and as they may be shown."""

import re
from base64 import b64encode
from urllib.parse import quote, unquote, urljoin, urlsplit

from .redaction import concealer, without_secrets, without_tokens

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
    *("zip", "warc", "har", "rss", "atom", "xlsx"),
)
COPY_PREFIX = "pagecut-copy-"  # of the temporary folder from which a page without a file is rendered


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


def host_of(url: str) -> str:
    """The site of a web address: its host without `www.`, and its port if it has one. Otherwise ""."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or parts.port == 0 or not ascii_host(parts.hostname or ""):
            return ""
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    except ValueError:
        return ""
    host = (parts.hostname or "").removeprefix("www.")
    return (f"[{host}]" if ":" in host else host) + port


def ascii_host(host: str) -> str:
    """A name as browsers look it up (UTS 46). Python's own codec takes faß.de for fass.de."""
    if not host.isascii():
        from idna import uts46_remap

        labels = uts46_remap(host, std3_rules=False).split(".")
        host = ".".join(one if one.isascii() else f"xn--{one.encode('punycode').decode()}" for one in labels)
    if re.search(r"[\0- /\\?#@\x7f]", host):
        raise ValueError("not a host")
    return host


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def endpoint(url: str) -> tuple[str, str, int]:
    """The scheme, host and port that `url` connects to."""
    parts = urlsplit(url)
    return (
        parts.scheme,
        ascii_host(parts.hostname or ""),
        parts.port or (443 if parts.scheme == "https" else 80),
    )


def request_url(url: str) -> str:
    """`url` as it is asked for: in ASCII, and without its login."""
    parts, (scheme, host, port) = urlsplit(url), endpoint(url)
    netloc = authority(host, port).removesuffix(":443" if scheme == "https" else ":80")
    path, query = (quote(part, "%/:?@!$&'()*+,;=[]") for part in (parts.path or "/", parts.query))
    return parts._replace(netloc=netloc, path=path, query=query).geturl()


def basic_login(url: str) -> str:
    """The user name and password in `url` as the value of an Authorization header, or ""."""
    parts = urlsplit(url)
    login = unquote(f"{parts.username}:{parts.password or ''}")
    return f"Basic {b64encode(login.encode()).decode()}" if parts.username else ""


def same_origin(own: str, to: str) -> bool:
    """Whether `to` is at the origin of `own`, or is that site's move from HTTP to HTTPS."""
    first, second = endpoint(own), endpoint(to)
    return first == second or (first[::2], second) == (("http", 80), ("https", first[1], 443))


def absolute(base: str, address: str) -> str:
    """A link's target as it may be stored: whole, and "" for inline data.

    It loses tokens, and the secrets of `base`. A page that came from no file or address keeps relative links.
    """
    if address.startswith("data:"):
        return ""
    if base.startswith("file:") and f"/{COPY_PREFIX}" in base:
        base = ""
    try:
        if not address.startswith("https://"):
            address = urljoin(without_secrets(base) if base.startswith("http") else base, address)
    except ValueError:
        return ""
    conceal = concealer(base)
    return without_tokens(conceal(address) if conceal else address)
