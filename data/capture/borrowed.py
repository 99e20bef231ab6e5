"""Recording a tab that the user opened with Playwright."""

import asyncio
from time import monotonic

from playwright.async_api import Page as Tab

from .options import CaptureOptions
from .record import record
from .recording import Recording, Refusal
from .world import World, attempt

_IMAGE_WAIT = 3  # seconds


async def record_borrowed(tab: Tab, options: CaptureOptions) -> Recording:
    """The tab as it stands. It is not scrolled through, since that would change a page for good."""
    browser = tab.context.browser
    if browser and browser.browser_type.name != "chromium":
        raise Refusal(f"an open page must be in Chromium, not {browser.browser_type.name}")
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
