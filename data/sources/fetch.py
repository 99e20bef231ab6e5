"""Fetching a page's HTML without a browser, under the same guards as the browser."""

import asyncio
import json
import socket
import threading
from collections import defaultdict
from contextlib import suppress
from http.client import HTTPException
from http.cookiejar import Cookie, CookieJar
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import Request

from urllib3 import BaseHTTPResponse, make_headers
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

from ..capture.options import CaptureOptions
from ..errors import PagecutError, first_problem
from ..version import __version__
from .addresses import same_origin, without_secrets
from .gate import Gate
from .kinds import kind_of
from .raw import RawPage, is_html, read_limited

_REDIRECTS = 10
_FOR_BROWSERS = (401, 403, 406, 503)  # what servers tell a client that they do not take for a browser
_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; pagecut/{__version__})",
    "accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1",
    **make_headers(accept_encoding=True),
}


class _Line:
    """A connection through a gate. `cut` ends it from any thread, however slowly the server talks."""

    def __init__(self, gate: Gate, scheme: str, host: str, port: int, timeout: float) -> None:
        self._socket = asyncio.run(asyncio.wait_for(_socket_to(gate, host, port), timeout))
        self._socket.settimeout(timeout)
        self.http = (HTTPSConnection if scheme == "https" else HTTPConnection)(host, port, timeout=timeout)
        self.http._new_conn = self._socket.dup  # urllib3's own would look the name up a second time

    def cut(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.http.close()
        self._socket.close()


async def _socket_to(gate: Gate, host: str, port: int) -> socket.socket:
    _, writer = await gate.connect(host, port)
    connected = writer.get_extra_info("socket").dup()
    writer.close()
    await writer.wait_closed()
    return connected


class Fetcher:
    """Call it from threads that run no event loop. Each keeps its latest connection open."""

    def __init__(self, options: CaptureOptions) -> None:
        self._options = options
        self._idle: dict[int, dict[tuple[str, ...], _Line]] = defaultdict(dict)

    def fetch(self, url: str, name: str) -> RawPage:
        if self._options.offline:
            raise PagecutError(f"{name}: is a URL, and --offline allows no request")
        lines: list[_Line] = []
        late = threading.Event()

        def give_up() -> None:
            late.set()
            for line in lines:
                line.cut()

        timer = threading.Timer(self._options.timeout, give_up)
        timer.daemon = True
        timer.start()
        try:
            page = self._follow(url, name, lines, late)
            if not late.is_set():  # a body without a length ends quietly when its line is cut
                return page
        except (OSError, HTTPException, HTTPError, ValueError) as error:
            if not late.is_set() and not isinstance(error, TimeoutError):
                raise PagecutError(f"{name}: cannot be reached ({_cause(error)})") from None
        finally:
            timer.cancel()
            for line in set(lines) - set(self._idle[threading.get_ident()].values()):
                line.close()
        raise PagecutError(f"{name}: not fetched in {self._options.timeout:g} s; --timeout allows more")

    def _follow(self, given: str, name: str, lines: list[_Line], late: threading.Event) -> RawPage:
        own = urlsplit(given)
        named = own.netloc.rpartition("@")[2]
        url = first = own._replace(netloc=named).geturl()
        secret = {name.lower(): value for name, value in self._options.header_values().items()}
        if own.username:
            login = f"{unquote(own.username)}:{unquote(own.password or '')}"
            secret = make_headers(basic_auth=login, basic_auth_encoding="utf-8") | secret
        cookies = _cookies(self._options)
        for _ in range(_REDIRECTS):
            if late.is_set():
                raise TimeoutError
            cookies.add_cookie_header(request := Request(url))
            headers = _HEADERS | {name.lower(): value for name, value in request.header_items()}
            headers |= secret if same_origin(first, url) else {}
            key, response = self._ask(url, named if own.port else f"{named}:443", headers, lines)
            cookies.extract_cookies(cast(Any, response), request)
            if not (location := response.get_redirect_location()):
                page = _page(response, given, url, name)
                if not page.obstacle:
                    self._idle[threading.get_ident()][key] = lines[-1]
                return page
            url = urljoin(url, quote(location, safe="%/:?#@!$&'()*+,;=[]", encoding="latin-1"))
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname:
                raise PagecutError(f"{name}: redirects to something that is not a web address")
            url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        raise PagecutError(f"{name}: redirects more than {_REDIRECTS} times")

    def _ask(
        self, url: str, named: str, headers: dict[str, str], lines: list[_Line]
    ) -> tuple[tuple[str, ...], BaseHTTPResponse]:
        parts = urlsplit(url)
        target = quote((parts.path or "/") + "?" * bool(parts.query) + parts.query, safe="%/:?@!$&'()*+,;=[]")
        # A connection that was allowed for one input is not allowed for one that names another host.
        key = (named, parts.scheme, parts.netloc)

        def ask(line: _Line) -> BaseHTTPResponse:
            lines.append(line)
            line.http.request("GET", target, headers=headers, preload_content=False)
            return line.http.getresponse()

        idle = self._idle[threading.get_ident()]
        warm = idle.pop(key, None)
        while idle:
            idle.popitem()[1].close()
        if warm and warm.http.is_connected:
            with suppress(ConnectionError):  # the server has hung up since
                return key, ask(warm)
        elif warm:
            warm.close()
        gate = Gate([named, *(self._options.allow_hosts or ())])
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        port = port or (443 if parts.scheme == "https" else 80)
        return key, ask(_Line(gate, parts.scheme, host, port, self._options.timeout / 2))

    def close(self) -> None:
        for idle in list(self._idle.values()):
            while idle:
                idle.popitem()[1].close()


def _page(response: BaseHTTPResponse, given: str, url: str, name: str) -> RawPage:
    page = RawPage(name, given, content_type=response.headers.get("content-type", ""))
    page.url = page.base = without_secrets(url)
    if response.status >= 400:
        page.obstacle = f"the server answered {response.status} {response.reason or ''}".strip()
        if response.status in _FOR_BROWSERS:
            return page
        raise PagecutError(f"{name}: {page.obstacle}")
    if page.content_type and not is_html(page.content_type):
        raise PagecutError(f"{name}: is {page.content_type.partition(';')[0]!r}, not a web page")
    page.html = read_limited(cast(Any, response), name)
    response.read(1)  # raises if the body ended before its stated length
    if not page.content_type and kind_of(page.html) != "html":
        raise PagecutError(f"{name}: is not a web page")
    return page


def _cookies(options: CaptureOptions) -> CookieJar:
    """The cookies of Playwright's storage state."""
    jar, state = CookieJar(), options.storage_state
    try:
        stored = json.loads(Path(state).read_bytes()) if isinstance(state, str | Path) else state or {}
        for cookie in stored.get("cookies", ()):
            domain, expires = cookie["domain"], cookie.get("expires", -1)
            wide = domain.startswith(".")
            jar.set_cookie(
                Cookie(
                    *(0, cookie["name"], cookie["value"], None, False),
                    *(
                        domain if "." in domain else f"{domain}.local",
                        wide,
                        wide,
                        cookie.get("path", "/"),
                        True,
                    ),
                    *(cookie.get("secure", False), expires if expires > 0 else None, False, None, None, {}),
                )
            )
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise PagecutError("the storage state is not one that Playwright wrote") from error
    return jar


def _cause(error: Exception) -> str:
    if isinstance(error, socket.gaierror):
        return "no such host"
    if type(error) is ValueError:  # its message may quote a header or an address
        return "its address or a header is not valid"
    return first_problem(error)
