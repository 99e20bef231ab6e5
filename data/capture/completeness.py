"""Judging, by its effect on the page, whether something that is missing makes a capture incomplete."""

import os
import re
from collections.abc import Iterable
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.async_api import Request

from ..sources.addresses import host_of
from ..sources.redaction import without_secrets
from .injected import InjectedScript, attempt
from .recording import Recording
from .traffic import CONTENT, Traffic

FEW_ROWS = "a list holds only the rows near the window, so its other rows are missing"
# The address of a style sheet that decides no layout, or that belonged to the browser that saved the page.
_COSMETIC = re.compile(
    r"(?i)(?<![a-z])((web|icon)?fonts?|fontawesome|icon|[a-z]*icons|typekit|emoji)(?![a-z])"
    r"|(?<![a-z])print(?![a-z])([^/]*$|/)|^(chrome|resource|[a-z-]+-extension):"
)
_MANY_RULES = 50  # with fewer, a page is hardly styled
# The share of class attributes that the loaded rules must name, for a lost style sheet not to count.
# Whole pages of the labelled sets that lack one have about 0.8.
_NAMED_BY_MANY, _NAMED_BY_FEW = 0.5, 0.9


async def placeholder_warnings(
    script: InjectedScript, recording: Recording, traffic: Traffic | None = None, scripted: bool = False
) -> list[str]:
    """A placeholder counts on a page with little else, and beside content if the site owes an answer."""
    placeholder, url = await script.call("placeholder", scripted, True), recording.url
    if not placeholder or (placeholder["kind"] == "empty" and recording.dumps[0].closed_roots):
        return []  # the script cannot see what a closed shadow root holds
    failed = [request for request in traffic.failed if request.resource_type in CONTENT] if traffic else []
    missing = failed + traffic.awaited() if traffic else []
    own = [request for request in missing if host_of(request.url) == host_of(url)]
    clear, sparse = placeholder["kind"] != "busy", placeholder["sparse"]
    if not ((clear and sparse) or (own and (clear or sparse))):
        return []
    what = "the page " + (
        "is an empty shell" if placeholder["kind"] == "empty" else "still shows that it is loading"
    )
    return [f"{what}: {_not_loaded(map(_first_url, own or missing), url)}" if missing else what]


async def style_warnings(script: InjectedScript, url: str, traffic: Traffic | None = None) -> list[str]:
    """A lost style sheet counts unless the others style the page. An archive has no `traffic`."""
    if traffic and not any(request.resource_type == "stylesheet" for request in traffic.failed):
        return []
    sheets = await script.call("styleSheets")
    if traffic:
        lost = [_first_url(request) for request in traffic.failed if request.resource_type == "stylesheet"]
    else:
        lost = [sheet["url"] for sheet in sheets if not sheet["readable"]]
    unused = {sheet["url"] for sheet in sheets if not sheet["active"]}
    lost = [address for address in lost if address not in unused and not _is_cosmetic(address, url)]
    if not lost:
        return []
    if not any(map(_withheld, lost)):
        closed = {sheet["url"] for sheet in sheets if sheet["active"] and not sheet["readable"]} - {*lost}
        responses = traffic.responses.items() if traffic else ()
        texts = [
            await attempt(reply.body) for request, reply in list(responses) if _first_url(request) in closed
        ]
        styling = await script.call("styling", b"".join(filter(None, texts)).decode(errors="replace"))
        many, named = styling["rules"] >= _MANY_RULES, styling["named"]
        if many if named is None else named >= (_NAMED_BY_MANY if many else _NAMED_BY_FEW):
            return []
    return [f"the page lacks its style: {_not_loaded(lost, url)}"]


def _is_cosmetic(address: str, page: str) -> bool:
    """By what the address does not share with the page's, as a whole site may be about fonts or prints."""
    own = address.partition("?")[0]
    shared = (page[: slash.end()] for slash in re.finditer("/", page) if own.startswith(page[: slash.end()]))
    return bool(_COSMETIC.search(own.removeprefix(max(shared, key=len, default=""))))


def _not_loaded(addresses: Iterable[str], page: str) -> str:
    addresses = list(dict.fromkeys(addresses))
    withheld = [address for address in addresses if _withheld(address)]
    names = ", ".join(_label(address, page) for address in (withheld or addresses)[:3])
    if withheld:
        return f"{names} is hidden or lies outside the page's folder; name the folder that holds both"
    return f"{names} did not load"


def _first_url(request: Request) -> str:
    """The address as the page wrote it, before any redirect."""
    while request.redirected_from:
        request = request.redirected_from
    return request.url


def _path(address: str) -> str:
    parts = urlsplit(address)
    return url2pathname(parts.path).replace("\0", "") if parts.scheme == "file" and not parts.netloc else ""


def _withheld(address: str) -> bool:
    """Whether a request that failed was for a file that is there."""
    return os.path.isfile(_path(address))


def _label(address: str, page: str) -> str:
    if _path(address) and _path(page):
        name = os.path.relpath(_path(address), os.path.dirname(_path(page)))
        return "".join(filter(str.isprintable, name))[:200]
    return without_secrets(address.partition("?")[0])[:200]
