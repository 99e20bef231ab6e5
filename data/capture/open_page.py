"""Recording a tab that the user opened with Playwright."""

import asyncio
import sys
from contextlib import AsyncExitStack
from time import monotonic

from playwright import sync_api
from playwright.async_api import BrowserContext, Frame
from playwright.async_api import Page as Tab

from .completeness import FEW_ROWS, placeholder_warnings
from .injected import InjectedScript, attempt
from .options import CaptureOptions
from .record import record
from .recording import CaptureError, Recording

_IMAGE_WAIT = 3  # seconds
_MONOSPACE = {"darwin": "Courier", "win32": "Consolas"}.get(
    sys.platform, "Monospace"
)  # as Playwright sets it


class _AsyncView(Tab):
    """A page of the sync API as one of the async API. The sync one has no timeouts for CDP, and no overlap.

    Both are shells around one object, which remembers its first shell, so none may be made for the user's.
    """

    def __init__(self, tab: sync_api.Page) -> None:
        super().__init__(tab._impl_obj)
        self._tab = tab

    @property
    def context(self) -> BrowserContext:
        return BrowserContext(self._tab.context._impl_obj)

    @property
    def frames(self) -> list[Frame]:
        return [Frame(frame._impl_obj) for frame in self._tab.frames]


async def record_open_page(tab: Tab | sync_api.Page, options: CaptureOptions) -> Recording:
    """The tab as it stands. It is not scrolled through, since that would change a page for good."""
    browser = tab.context.browser
    if browser and browser.browser_type.name != "chromium":
        raise CaptureError(f"an open page must be in Chromium, not {browser.browser_type.name}")
    if tab.is_closed():
        raise CaptureError("the page is closed")
    tab = tab if isinstance(tab, Tab) else _AsyncView(tab)
    async with asyncio.timeout(options.timeout), AsyncExitStack() as cleanup:
        session = await tab.context.new_cdp_session(tab)
        cleanup.push_async_callback(attempt, session.detach)
        script = await InjectedScript.enter(session)
        cleanup.push_async_callback(attempt, script.call, "restore")
        if options.viewport:
            return await record(tab, script, options, live=True, borrowed=True)
        await script.call("loadImages")
        end = monotonic() + _IMAGE_WAIT
        while await script.call("loadingImages") and monotonic() < end:
            await asyncio.sleep(0.02)
        # Before the jump to the top, which such a list may take a while to follow.
        few_rows = await script.call("placesFewRows")
        cleanup.push_async_callback(attempt, _restore_font, script, await script.call("monospaceWidth"))
        recording = await record(tab, script, options, live=True, borrowed=True)
        recording.warnings += [FEW_ROWS] * few_rows + await placeholder_warnings(script, recording)
        return recording


async def _restore_font(script: InjectedScript, width: float) -> None:
    """In the headless shell, a picture beyond the window resets the monospace font."""
    if await script.call("monospaceWidth") != width:
        await script.session.send("Page.setFontFamilies", {"fontFamilies": {"fixed": _MONOSPACE}})
