"""Recording a tab that the user opened with Playwright."""

import asyncio
from time import monotonic

from playwright import sync_api
from playwright.async_api import BrowserContext, Frame
from playwright.async_api import Page as Tab

from .options import CaptureOptions
from .record import record
from .recording import Recording, Refusal
from .world import World, attempt

_IMAGE_WAIT = 3  # seconds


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


async def record_borrowed(tab: Tab | sync_api.Page, options: CaptureOptions) -> Recording:
    """The tab as it stands. It is not scrolled through, since that would change a page for good."""
    browser = tab.context.browser
    if browser and browser.browser_type.name != "chromium":
        raise Refusal(f"an open page must be in Chromium, not {browser.browser_type.name}")
    if tab.is_closed():
        raise Refusal("the page is closed")
    async with asyncio.timeout(options.timeout):
        return await _record(tab if isinstance(tab, Tab) else _AsyncView(tab), options)


async def _record(tab: Tab, options: CaptureOptions) -> Recording:
    session = await tab.context.new_cdp_session(tab)
    try:
        world = await World.enter(session)
        try:
            await world.call("loadImages")
            end = monotonic() + _IMAGE_WAIT
            while await world.call("loadingImages") and monotonic() < end:
                await asyncio.sleep(0.02)
            return await record(tab, world, options, live=True, borrowed=True)
        finally:
            await attempt(world.call, "restore")
    finally:
        await attempt(session.detach)
