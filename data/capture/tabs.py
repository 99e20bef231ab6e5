"""The tabs that pagecut opens itself, and what each may reach."""

import asyncio
import os
import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from playwright.async_api import Browser, CDPSession, Error, Playwright, Route, async_playwright
from playwright.async_api import Page as Tab

from ..sources.addresses import request_url, same_origin
from ..sources.policy import AddressPolicy
from ..sources.saved import html_stand_in
from ..sources.socks import BrowserProxy
from .chromium import PROXY_HOST, launch
from .completeness import FEW_ROWS, placeholder_warnings, style_warnings
from .injected import InjectedScript
from .live import LivePage
from .options import CaptureOptions
from .record import record, set_window
from .recording import CaptureError, Recording

_TAB_USES = 40  # archives shown in one tab before it is replaced, which keeps memory flat
_CLOSING = 10  # seconds


@dataclass
class _Window:
    tab: Tab
    session: CDPSession
    uses: int = 0

    async def close(self) -> None:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self.tab.context.close(), _CLOSING)


class Tabs:
    """One Chromium, started on first use and again if it dies. All calls belong to one event loop."""

    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._idle: list[_Window] = []

    async def start(self) -> Browser:
        async with self._starting:
            self._playwright = self._playwright or await async_playwright().start()
            if not (self._browser and self._browser.is_connected()):
                self._idle.clear()
                self._browser = await launch(self._playwright)
            return self._browser

    async def close(self) -> None:
        async with self._starting:
            if self._playwright:
                await self._playwright.stop()  # which closes the browser, and waits for it

    async def record(self, place: Path | str, options: CaptureOptions) -> Recording:
        await self.start()
        place = place.resolve() if isinstance(place, Path) else place
        async with asyncio.timeout(options.timeout):
            if isinstance(place, Path) and place.suffix.lower() in (".mhtml", ".mht"):
                return await self.archive(place, options)
            return await self.visit(place, options)

    async def archive(self, path: Path, options: CaptureOptions) -> Recording:
        """Record an MHTML file. It runs no script and leaves no state, so the next one can have its tab."""
        if self._idle:
            # What went wrong may be left over from an earlier page, so a new tab gets the rest of the time.
            with suppress(TimeoutError, Error):
                async with asyncio.timeout(options.timeout / 2):
                    return await self._archive(self._idle.pop(), path, options)
        return await self._archive(await self._open(offline=True), path, options)

    async def _archive(self, window: _Window, path: Path, options: CaptureOptions) -> Recording:
        try:
            recording = await _unless_crashed(window.tab, _show_archive(window, path, options))
        except BaseException:
            await window.close()
            raise
        window.uses += 1
        if window.uses < _TAB_USES:
            self._idle.append(window)
        else:
            await window.close()
        return recording

    async def visit(self, place: Path | str, options: CaptureOptions) -> Recording:
        """Record an HTML file or a URL, in a context of its own that reaches what `allow_hosts` allows."""
        url, settings = _site(place, options) if isinstance(place, str) else (place.as_uri(), {})
        async with BrowserProxy(AddressPolicy(options.allow_hosts)) as proxy:
            if not options.offline and not options.replay:  # without the proxy, the browser reaches nothing
                settings["proxy"] = {"server": f"socks5://{PROXY_HOST}:{proxy.port}", "bypass": "<-loopback>"}
            window = await self._open(offline=options.offline and not options.replay, **settings)
            try:
                await set_window(window.session, options.width)
                if options.replay:
                    await window.tab.context.route(re.compile("^https?:"), partial(_replay, options.replay))
                if isinstance(place, Path):
                    guard = partial(_guard_files, place, Path(options.folder or place.parent).resolve())
                    await window.tab.context.route(re.compile("^file:"), guard)
                elif headers := options.header_values():
                    await _send_headers(window.session, url, headers)
                page = LivePage(window.tab, window.session, options)
                recording = await _unless_crashed(window.tab, page.capture(url))
            except Error as error:
                if cause := proxy.explain(error.message):
                    raise CaptureError(f"cannot be reached ({cause})") from error
                raise
            finally:
                await window.close()
        if refused := proxy.policy.refused:
            places = ", ".join(sorted(refused)[:3])
            recording.warnings.append(f"requests to private addresses need --allow-host: {places}")
        return recording

    async def _open(self, **settings: Any) -> _Window:
        browser = await self.start()
        context = await browser.new_context(no_viewport=True, accept_downloads=False, **settings)
        try:
            tab = await context.new_page()
            return _Window(tab, await context.new_cdp_session(tab))
        except BaseException:
            await context.close()
            raise


async def _show_archive(window: _Window, path: Path, options: CaptureOptions) -> Recording:
    await set_window(window.session, options.width)
    # The query makes this no reload, after which Chromium may never finish a screenshot.
    await window.tab.goto(f"{path.as_uri()}?{window.uses}", timeout=0)
    script = await InjectedScript.enter(window.session)
    if (await script.call("info"))["blank"]:  # which is all that Chromium says of a broken one
        raise CaptureError("not a readable MHTML archive; it may be cut short")
    while await script.call("loadingFonts"):
        await asyncio.sleep(0.01)
    recording = await record(window.tab, script, options, live=False)
    recording.warnings += await placeholder_warnings(script, recording)
    recording.warnings += await style_warnings(script, recording.url)
    recording.warnings += [FEW_ROWS] * (not options.viewport and await script.call("placesFewRows"))
    return recording


async def _unless_crashed(tab: Tab, work: Coroutine[Any, Any, Recording]) -> Recording:
    """A crashed renderer never answers, so stop waiting for it."""
    task = asyncio.ensure_future(work)
    crash = asyncio.ensure_future(tab.wait_for_event("crash", timeout=0))
    try:
        await asyncio.wait([task, crash], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise CaptureError("it crashed the browser's renderer")
        return task.result()
    finally:
        task.cancel()
        crash.cancel()
        await asyncio.gather(task, crash, return_exceptions=True)


def _site(url: str, options: CaptureOptions) -> tuple[str, dict[str, Any]]:
    """The URL without its login, and the settings of its context."""
    parts = urlsplit(url)
    settings: dict[str, Any] = {"storage_state": options.storage_state}
    if parts.username:
        login = {"username": unquote(parts.username), "password": unquote(parts.password or "")}
        origin = f"{parts.scheme}://{urlsplit(request_url(url)).netloc}"
        settings["http_credentials"] = {**login, "origin": origin}
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), settings


async def _replay(stored: Callable[[str], tuple[str, bytes] | None], route: Route) -> None:
    reply = stored(route.request.url)
    with suppress(Error):  # the tab has closed
        await (route.fulfill(content_type=reply[0], body=reply[1]) if reply else route.abort())


async def _guard_files(page: Path, folder: Path, route: Route) -> None:
    """Let a saved page read what is in `folder` or below, hidden files aside."""
    parts = urlsplit(route.request.url)
    wanted = Path(os.path.realpath(url2pathname(parts.path).replace("\0", "")))
    inside = not parts.netloc and wanted.is_relative_to(folder) and os.path.isfile(wanted)
    allowed = inside and not any(name.startswith(".") for name in wanted.relative_to(folder).parts)
    with suppress(Error):  # the tab has closed
        if wanted == page and (html := html_stand_in(page)) is not None:
            await route.fulfill(content_type="text/html", body=html)
        else:
            await (route.continue_() if allowed or wanted == page else route.abort("aborted"))


async def _send_headers(session: CDPSession, url: str, headers: dict[str, str]) -> None:
    """Add headers to requests for the URL's origin. Playwright's own would go to every host, and redirect."""
    extra = {name.lower(): value for name, value in headers.items()}

    async def add(event: dict[str, Any]) -> None:
        reply = {"requestId": event["requestId"]}
        if same_origin(url, event["request"]["url"]):
            merged = {name.lower(): value for name, value in event["request"]["headers"].items()} | extra
            reply["headers"] = [{"name": name, "value": value} for name, value in merged.items()]
        with suppress(Error):
            await session.send("Fetch.continueRequest", reply)

    session.on("Fetch.requestPaused", add)
    await session.send("Fetch.enable")
