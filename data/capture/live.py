"""Opening a page that runs scripts, and waiting, within bounds, until it has shown all that it will."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from playwright.async_api import CDPSession, Error, Request, Response
from playwright.async_api import Page as Tab

from ..limits import MAX_HEIGHT
from .injected import InjectedScript, allow_scripts, evaluate
from .options import CaptureOptions
from .record import document_info, record
from .recording import CaptureError, Recording

ENDLESS_HEIGHT = 20_000  # pixels to which a page that grows as it is scrolled is followed
_REDIRECTS = 7  # documents that may replace one another, by meta refresh or script
_QUIET = 0.2  # seconds without a request, after which a page counts as loaded
_MAX_WAIT = 3  # seconds for the network to fall quiet; a request older than this is a stream or a long poll
_POLL = 0.02
# Keeps a document, whatever timers and meta tags would replace it with.
_BLOCK_NAVIGATION = """globalThis.navigation?.addEventListener(
    "navigate", (event) => event.destination.sameDocument || event.preventDefault())"""


class LivePage:
    """One tab's way from an address to a recording."""

    def __init__(self, tab: Tab, session: CDPSession, options: CaptureOptions) -> None:
        self._tab, self._session, self._options = tab, session, options
        self._started = self._last_traffic = monotonic()
        self._pending: dict[Request, float] = {}
        self._navigations: list[Request] = []
        self._response: Response | None = None
        self._warnings: list[str] = []
        self._scripts_stopped = False
        self._recording = False  # when a large page may keep the renderer busy for long
        tab.on("request", self._on_request)
        tab.on("response", self._on_response)
        tab.on("requestfinished", self._on_end)
        tab.on("requestfailed", self._on_end)

    async def capture(self, url: str) -> Recording:
        try:
            await self._tab.goto(url, wait_until="commit", timeout=self._options.timeout * 500)
        except Error as error:
            if "interrupted by another navigation" not in error.message:
                self._check_response()
                raise
        watchdog = asyncio.create_task(self._stop_endless_script())
        try:
            for hop in range(_REDIRECTS, -1, -1):
                seen = len(self._navigations)
                try:
                    if hop == 2:
                        await self._block_navigation()
                    return await self._settle_and_record(stay=hop <= 2)
                except Error:
                    if len(self._navigations) == seen and not self._navigating():
                        raise
            raise CaptureError("it keeps moving on to another page")
        finally:
            watchdog.cancel()

    async def _block_navigation(self) -> None:
        """Stay on the next document, which may be too quick to leave for us to reach it in time."""
        await self._session.send("Page.enable")
        script = {"source": _BLOCK_NAVIGATION, "worldName": "navigation"}
        await self._session.send("Page.addScriptToEvaluateOnNewDocument", script)

    async def _settle_and_record(self, stay: bool) -> Recording:
        self._recording = False
        while self._navigating() and self._within(0.5):
            await asyncio.sleep(_POLL)
        script = await InjectedScript.enter(self._session)
        info = await document_info(script)
        self._check_response()
        if info["url"].startswith("chrome-error:"):
            raise Error(self._navigations[-1].failure or "the page did not load")
        while not info["ready"] and self._within(0.25):
            await asyncio.sleep(_POLL)
            info = await document_info(script)
        if info["forwards"] and not stay:
            seen, end = len(self._navigations), monotonic() + _MAX_WAIT + 1
            while len(self._navigations) == seen and monotonic() < end:
                await asyncio.sleep(_POLL)
        await script.call("loadImages")
        await self._quiet()
        options = self._options if self._scripts_stopped else await self._scroll(script)
        await evaluate(self._session, _BLOCK_NAVIGATION, contextId=script.context)
        await allow_scripts(self._session, False)
        self._recording = True
        recording = await record(self._tab, script, options, live=True)
        if not info["ready"] and not (await document_info(script))["ready"]:
            recording.warnings.append("the page had not finished loading")
        recording.warnings += self._warnings
        return recording

    async def _scroll(self, script: InjectedScript) -> CaptureOptions:
        """Scroll to the end and back, for what loads or appears on the way. Gives the height to stop at."""
        first = await script.call("prepareScroll")
        limit = self._options.max_height or min(max(ENDLESS_HEIGHT, round(first * 1.5)), MAX_HEIGHT)
        if first > MAX_HEIGHT and not self._options.max_height:
            return self._options  # to be refused
        state = {"top": 0, "bottom": False, "height": first}
        while self._within(0.5):
            state = await script.call("scrollDown", state["top"], limit)
            if not state["bottom"]:
                continue
            if not state["top"]:  # nothing to scroll
                break
            await self._quiet(since=monotonic())
            height = await script.call("scrollHeight")
            if height <= state["height"] or state["height"] >= limit:
                break
        else:
            self._warnings.append(f"there was no time to scroll past {round(state['top']):,} px")
        await script.call("scrollToTop")
        return replace(self._options, max_height=limit)

    async def _quiet(self, since: float = 0) -> None:
        end = monotonic() + _MAX_WAIT
        while (now := monotonic()) < end and self._within(0.5):
            busy = any(now - start < _MAX_WAIT for start in self._pending.values())
            if not busy and now - max(self._last_traffic, since) >= _QUIET:
                return
            await asyncio.sleep(_POLL)

    async def _stop_endless_script(self) -> None:
        """If the page stops answering, end its script and let it run no other."""
        while True:
            await asyncio.sleep(0.5)
            try:
                with suppress(Error):
                    answer = self._session.send("Runtime.evaluate", {"expression": "0"})
                    await asyncio.wait_for(answer, self._options.timeout / 6)
            except TimeoutError:
                if self._recording or self._navigating():
                    continue
                self._scripts_stopped = True
                self._warnings.append("a script did not end and was stopped")
                with suppress(Error):
                    await allow_scripts(self._session, False)
                    await self._session.send("Runtime.terminateExecution")
                return

    def _check_response(self) -> None:
        if (response := self._response) and (response.status >= 400 or response.status in (204, 205)):
            raise CaptureError(f"the server answered {response.status} {response.status_text}".strip())

    def _within(self, share: float) -> bool:
        """Whether less than this share of the page's time has gone."""
        return monotonic() - self._started < self._options.timeout * share

    def _navigating(self) -> bool:
        """Whether the tab has asked for a document and has had no answer yet."""
        latest = self._navigations[-1] if self._navigations else None
        return latest in self._pending and not (self._response and self._response.request is latest)

    def _on_request(self, request: Request) -> None:
        self._pending[request] = self._last_traffic = monotonic()
        if request.is_navigation_request() and request.frame is self._tab.main_frame:
            self._navigations.append(request)

    def _on_response(self, response: Response) -> None:
        if response.request in self._navigations[-1:]:
            self._response = response

    def _on_end(self, request: Request) -> None:
        self._pending.pop(request, None)
        self._last_traffic = monotonic()
