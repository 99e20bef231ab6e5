"""Opening a page that runs scripts, and waiting, within bounds, until it has shown all that it will."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from playwright.async_api import CDPSession, Error
from playwright.async_api import Page as Tab

from ..limits import MAX_HEIGHT
from ..sources.retries import check_busy
from .completeness import FEW_ROWS, placeholder_warnings, style_warnings
from .injected import InjectedScript, allow_scripts, attempt, evaluate
from .options import CaptureOptions
from .record import FEED, document_info, record
from .recording import CaptureError, Recording
from .traffic import LONG, Traffic

ENDLESS_HEIGHT = 20_000  # pixels to which a page that grows as it is scrolled is followed
_REDIRECTS = 7  # documents that may replace one another, by meta refresh or script
_QUIET = 0.2  # seconds without a request, after which a page counts as loaded
# Seconds for a timer to replace a placeholder, by whether the page has little else. Timers cannot be listed.
_TIMER_WAIT = {True: 6, False: 3}
_SIDE_WAIT = 10  # seconds for a placeholder on a page that has other content
# A script, a handler, or a frame that may hold either. A zero byte means UTF-16, which this cannot read.
_MAY_RUN = re.compile(
    rb"<(script(?![^<>]*json[\"'>])|i?frame|object|embed|\?xml-style)|\bon[a-z]+\s*=|\0", re.I
)
_POLL = 0.02
# Keeps a document, whatever timers and meta tags would replace it with.
_BLOCK_NAVIGATION = """globalThis.navigation?.addEventListener(
    "navigate", (event) => event.destination.sameDocument || event.preventDefault())"""


class LivePage:
    """One tab's way from an address to a recording."""

    def __init__(self, tab: Tab, session: CDPSession, options: CaptureOptions) -> None:
        self._tab, self._session, self._options = tab, session, options
        self._started = monotonic()
        self._traffic = Traffic(tab)
        self._warnings: list[str] = []
        self._scripts_stopped = False
        self._recording = False  # when a large page may keep the renderer busy for long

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
                seen = len(self._traffic.navigations)
                try:
                    if hop == 2:
                        await self._block_navigation()
                    return await self._settle_and_record(stay=hop <= 2)
                except Error:
                    if len(self._traffic.navigations) == seen and not self._traffic.navigating():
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
        while self._traffic.navigating() and self._within(0.5):
            await asyncio.sleep(_POLL)
        script = await InjectedScript.enter(self._session)
        info = await document_info(script)
        self._check_response()
        if info["url"].startswith("chrome-error:"):
            raise Error(self._traffic.navigations[-1].failure or "the page did not load")
        start = monotonic()
        while not info["ready"] and self._within(0.25):
            if monotonic() - start > LONG and not await script.call("arriving"):
                break
            await asyncio.sleep(_POLL)
            info = await document_info(script)
        if info["forwards"] and not stay:
            seen, end = len(self._traffic.navigations), monotonic() + LONG + 1
            while len(self._traffic.navigations) == seen and monotonic() < end:
                await asyncio.sleep(_POLL)
        scripted = not info["ready"] or await self._has_scripts()
        if not self._options.viewport:
            await script.call("loadImages")
        if scripted:
            await self._quiet()
            await self._await_content(script, timers=True)
        else:
            await self._await_images(script)
        options, gaps = self._options, []
        if not options.viewport and not self._scripts_stopped:
            options, gaps = await self._scroll(script, scripted)
        await evaluate(self._session, _BLOCK_NAVIGATION, contextId=script.context)
        await allow_scripts(self._session, False)
        self._recording = True
        recording = await record(self._tab, script, options, live=True)
        if not info["ready"] and await script.call("arriving"):
            gaps.append("the page had not finished loading")
        gaps += await placeholder_warnings(script, recording, self._traffic, scripted)
        gaps += await style_warnings(script, recording.url, self._traffic)
        recording.warnings += gaps + self._warnings
        return recording

    async def _has_scripts(self) -> bool:
        """By the document's source, since a script may take itself out of the DOM."""
        document = self._traffic.document
        source = document and await attempt(document.body)
        return not source or bool(_MAY_RUN.search(source))

    async def _await_images(self, script: InjectedScript) -> None:
        """All that a page without scripts can wait for."""
        end = monotonic() + LONG
        while monotonic() < end and (await script.call("loadingImages") or await script.call("loadingFonts")):
            await asyncio.sleep(_POLL)

    async def _await_content(self, script: InjectedScript, timers: bool) -> None:
        """Wait while the page shows a placeholder that a request, or with `timers` a timer, may replace."""
        start = asked = monotonic()
        waited = False
        while self._within(0.4) and not self._scripts_stopped:
            if not (placeholder := await script.call("placeholder", True, False)):
                return await self._quiet() if waited else None
            now, sparse = monotonic(), placeholder["sparse"]
            if self._traffic.awaited():
                asked = now
            grace = _TIMER_WAIT[sparse] if timers and placeholder["kind"] != "busy" else 0
            if now - asked > grace or (not sparse and now - start > _SIDE_WAIT):
                return
            waited = True
            await asyncio.sleep(0.1)

    async def _scroll(self, script: InjectedScript, scripted: bool) -> tuple[CaptureOptions, list[str]]:
        """Scroll to the end and back, for what loads or appears on the way.

        Gives options with the height to stop at, and warnings.
        """
        first = await script.call("prepareScroll")
        height, gaps = first["height"], []
        if height > MAX_HEIGHT and not self._options.max_height:
            return self._options, []  # to be refused
        limit = self._options.max_height or min(max(ENDLESS_HEIGHT, round(height * 1.5)), MAX_HEIGHT)
        if scripted or first["deferred"]:
            state = {"top": 0, "bottom": False, "height": height}
            while self._within(0.5):
                state = await script.call("scrollDown", state["top"], limit)
                if not state["bottom"]:
                    continue
                if not state["top"]:  # nothing to scroll
                    break
                await self._quiet(since=monotonic() if scripted else 0)
                if self._traffic.awaited():
                    await self._await_content(script, timers=False)
                if await script.call("scrollHeight") <= state["height"] or state["height"] >= limit:
                    break
            else:
                gaps.append(f"there was no time to scroll past {round(state['top']):,} px")
            await script.call("scrollToTop")
        if await script.call("placesFewRows") or (scripted and await script.call("fillsOnScroll")):
            gaps.append(FEW_ROWS)
        return replace(self._options, max_height=limit), gaps

    async def _quiet(self, since: float = 0) -> None:
        end = monotonic() + LONG
        while (now := monotonic()) < end and self._within(0.5):
            if not self._traffic.busy() and now - max(self._traffic.last, since) >= _QUIET:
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
                if self._recording or self._traffic.navigating():
                    continue
                self._scripts_stopped = True
                self._warnings.append("a script did not end and was stopped")
                with suppress(Error):
                    await allow_scripts(self._session, False)
                    await self._session.send("Runtime.terminateExecution")
                return

    def _check_response(self) -> None:
        if not (response := self._traffic.document):
            return
        check_busy(response.status, response.headers.get("retry-after"))
        if response.status >= 400 or response.status in (204, 205):
            raise CaptureError(f"the server answered {response.status} {response.status_text}".strip())
        if re.match(r"application/(rss|atom)\+xml", response.headers.get("content-type", "")):
            raise CaptureError(FEED)

    def _within(self, share: float) -> bool:
        """Whether less than this share of the page's time has gone."""
        return monotonic() - self._started < self._options.timeout * share
