"""Fetching without a browser, over the same connections as the browser's."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from http.client import HTTPMessage
from http.cookiejar import Cookie, CookieJar
from typing import Any, cast
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import Request

import h11

from ..capture.options import CaptureOptions
from ..errors import PagecutError
from ..version import __version__
from .addresses import basic_login, endpoint, host_of, request_url, same_origin
from .compression import ACCEPT_ENCODING, decoded
from .connections import Connection, connect
from .policy import AddressPolicy, options_for
from .proxies import HEAD_LIMIT, cause_of, tls_context
from .raw import check_size
from .retries import Retries, check_busy

_REDIRECTS = 10
_IDLE = 8  # connections that are kept open
_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; pagecut/{__version__})",
    "accept": "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1",
    "accept-encoding": ACCEPT_ENCODING,
}

Wanted = Callable[[str], bool]  # whether a body of this content type is worth reading


@dataclass
class Response:
    url: str  # after any redirects
    status: int
    reason: str
    headers: HTTPMessage
    body: bytes = b""  # empty unless the request succeeded and its type was wanted

    @property
    def problem(self) -> str:
        reason = "".join(filter(str.isprintable, self.reason[:60]))
        return f"the server answered {self.status} {reason}".strip() if self.status >= 300 else ""

    def info(self) -> HTTPMessage:
        """For `CookieJar`."""
        return self.headers


class Fetcher:
    """Any thread may call it. Its connections belong to an event loop of its own."""

    def __init__(self, options: CaptureOptions) -> None:
        self._options = options
        self._idle: list[tuple[object, Connection]] = []
        self._retries = Retries()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pagecut fetch", daemon=True)
        self._thread.start()

    def get(self, url: str, wanted: Wanted = lambda _: True, named_by: str | None = None) -> Response:
        options = options_for(url, self._options, named_by)
        return self._retries.run(lambda: self._get(url, options, wanted), url, options.timeout)

    def _get(self, url: str, options: CaptureOptions, wanted: Wanted) -> Response:
        work = asyncio.wait_for(self._follow(url, options, wanted), options.timeout)
        try:
            response = asyncio.run_coroutine_threadsafe(work, self._loop).result()
            check_busy(response.status, response.headers["retry-after"])
            codings = ",".join(response.headers.get_all("content-encoding", ()))
            response.body = response.body and decoded(response.body, codings)
            return response
        except CancelledError:
            raise PagecutError("the run has ended") from None
        except TimeoutError:
            raise PagecutError(f"not fetched in {options.timeout:g} s; --timeout allows more") from None
        except (OSError, EOFError) as error:
            raise PagecutError(f"cannot be reached ({cause_of(error)})") from None
        except h11.RemoteProtocolError:
            raise PagecutError("cannot be reached (its response is cut short, or is not HTTP)") from None
        except (ValueError, h11.LocalProtocolError):  # their messages may quote a secret
            raise PagecutError("cannot be reached (its address or a header is not valid)") from None

    async def _follow(self, given: str, options: CaptureOptions, wanted: Wanted) -> Response:
        secret = {"authorization": login} if (login := basic_login(given)) else {}
        secret |= {name.lower(): value for name, value in options.header_values().items()}
        url, cookies = given, _cookies(options.storage_state or {})
        for _ in range(_REDIRECTS):
            cookies.add_cookie_header(request := Request(asked := request_url(url)))
            headers = {"host": urlsplit(asked).netloc, **_HEADERS}
            headers |= {name.lower(): value for name, value in request.header_items()}
            headers |= secret if same_origin(given, url) else {}
            response = await self._request(asked, headers, options, wanted)
            response.url = url
            cookies.extract_cookies(cast(Any, response), request)
            if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
                return response
            url = urljoin(url, quote(response.headers["location"], "%/:?#@!$&'()*+,;=[]", "latin-1"))
            if not host_of(url):
                raise PagecutError("redirects to something that is not a web address")
        raise PagecutError(f"redirects more than {_REDIRECTS} times")

    async def _request(
        self, url: str, headers: dict[str, str], options: CaptureOptions, wanted: Wanted
    ) -> Response:
        scheme, host, port = endpoint(url)
        # A connection that was allowed for one input is not allowed for one that names another host.
        key = (options.allow_hosts, scheme, host, port)
        while True:
            if warm := next((entry for entry in self._idle if entry[0] == key), None):
                self._idle.remove(warm)
            line = warm[1] if warm else await connect(AddressPolicy(options.allow_hosts), scheme, host, port)
            http = h11.Connection(h11.CLIENT, max_incomplete_event_size=HEAD_LIMIT)
            try:
                if scheme == "https" and not warm:
                    await line.writer.start_tls(tls_context(), server_hostname=host)
                return await _exchange(line, http, url, headers, wanted)
            except (OSError, EOFError):
                if not warm:  # or else the server has hung up since
                    raise
            finally:
                if http.their_state is h11.DONE and not line.forwarder:
                    self._idle.append((key, line))
                else:
                    line.writer.transport.abort()
                if len(self._idle) > _IDLE:
                    self._idle.pop(0)[1].writer.transport.abort()

    def close(self) -> None:
        self._retries.cancel()
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self) -> None:
        for task in (tasks := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*filter(None, tasks), return_exceptions=True)
        for _, line in self._idle:
            line.writer.transport.abort()


async def _exchange(
    line: Connection, http: h11.Connection, url: str, headers: dict[str, str], wanted: Wanted
) -> Response:
    async def receive() -> Any:
        while (event := http.next_event()) is h11.NEED_DATA:
            http.receive_data(await line.reader.read(1 << 16))
        return event

    fields = [(name.title().encode(), value.encode()) for name, value in headers.items()]
    line.send_head(http.send(h11.Request(method="GET", target=Request(url).selector, headers=fields)))
    if not (start := await line.first_bytes()):
        raise EOFError("the server hung up")
    http.receive_data(start)
    while isinstance(head := await receive(), h11.InformationalResponse):  # such as 103 Early Hints
        pass
    response, body = (
        Response(url, head.status_code, head.reason.decode("latin-1"), HTTPMessage()),
        bytearray(),
    )
    for name, value in head.headers:
        response.headers[name.decode()] = value.decode("latin-1")
    if response.status < 300 and wanted(response.headers.get("content-type", "")):
        while isinstance(part := await receive(), h11.Data):
            body += part.data
            check_size(len(body))
    response.body = bytes(body)
    return response


def _cookies(state: Any) -> CookieJar:
    """The cookies of Playwright's storage state."""
    jar = CookieJar()
    try:
        for cookie in state.get("cookies", ()):
            domain, expires = cookie["domain"], cookie.get("expires") or -1
            wide = domain.startswith(".")
            place = (
                domain if "." in domain else f"{domain}.local",
                wide,
                wide,
                cookie.get("path", "/"),
                True,
            )
            terms = (cookie.get("secure", False), expires if expires > 0 else None, False, None, None, {})
            jar.set_cookie(Cookie(0, cookie["name"], cookie["value"], None, False, *place, *terms))
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        raise PagecutError("the storage state is not one that Playwright wrote") from error
    return jar
