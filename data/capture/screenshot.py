"""Taking the screenshot, in pieces."""

import math
from base64 import b64decode
from collections.abc import Mapping
from typing import Any

from playwright.async_api import CDPSession, FloatRect
from playwright.async_api import Page as Tab

from .injected import InjectedScript, allow_scripts, attempt, evaluate
from .recording import Tile

TILE_HEIGHT = 8_000  # pixels; past the largest texture, Chromium repeats or drops the rest of a picture
_FRAME_TILES = 30  # for one page; each takes about as long as a screenshot of the window
_SMALLEST_FRAME = 20  # pixels each way


async def page_tiles(session: CDPSession, area: FloatRect, picture: bool) -> list[Tile]:
    """For pagecut's own browser, which is started so that it paints beyond the window."""
    return [await _shoot(session, area, place, 1 if picture else 0.5) for place in _places(area)]


async def open_page_tiles(tab: Tab, session: CDPSession, area: FloatRect, picture: bool) -> list[Tile]:
    """For the user's browser, which paints beyond the window only when asked to, and then resizes it."""
    metrics = await session.send("Page.getLayoutMetrics")
    seen = metrics["cssVisualViewport"]
    beyond = (area["x"], area["y"]) != (seen["pageX"], seen["pageY"]) or any(
        area[side] > math.ceil(seen[f"client{side.title()}"]) for side in ("width", "height")
    )
    if tab.viewport_size is None and beyond:
        ratio = metrics["contentSize"]["width"] / metrics["cssContentSize"]["width"]  # of device pixels
        scale = (1 if picture else 0.5) / ratio
        return [await _shoot(session, area, place, scale, beyond=True) for place in _places(area)]
    # A picture from another session would end Playwright's emulation of the window, so Playwright takes it.
    # It offers neither a smaller scale nor a quickly packed PNG.
    settings: dict[str, Any] = {"caret": "initial", "timeout": 0, "scale": "css"}
    settings |= {} if picture else {"type": "jpeg", "quality": 98}
    if not beyond:
        zoom = seen["scale"]
        clip: FloatRect = {"x": 0, "y": 0, "width": area["width"] * zoom, "height": area["height"] * zoom}
        settings["scale"] = "device" if zoom < 1 else "css"  # zoomed out, it has too few CSS pixels
        image = await tab.screenshot(clip=clip, **settings)
        return [Tile(0, 0, int(area["width"]), int(area["height"]), image)]
    tiles = []
    for place in _places(area):
        clip = {**area, "y": place.top, "height": place.height}
        tiles.append(place._replace(image=await tab.screenshot(clip=clip, full_page=True, **settings)))
    return tiles


async def mute_resizing(session: CDPSession) -> None:
    """Until the session ends, keep a page from hearing of the resize that a picture beyond the window makes.

    No listener of ours could come before the page's own, so the debugger ends each before it begins.
    """

    async def resume(pause: dict[str, Any]) -> None:
        # With more on the stack, it is an event that a script sent itself.
        by_browser = pause["reason"] == "EventListener" and len(pause["callFrames"]) == 1
        await attempt(session.send, "Debugger.resume", {"terminateOnResume": by_browser})

    session.on("Debugger.paused", resume)
    await session.send("Debugger.enable")
    for event in {"eventName": "resize"}, {"eventName": "change", "targetName": "MediaQueryList"}:
        await session.send("DOMDebugger.setEventListenerBreakpoint", event)


def _places(area: FloatRect) -> list[Tile]:
    width, height = int(area["width"]), int(area["height"])
    return [Tile(0, top, width, min(TILE_HEIGHT, height - top)) for top in range(0, height, TILE_HEIGHT)]


async def frame_tiles(
    main: InjectedScript,
    frames: Mapping[str, list[float]],
    remote: Mapping[str, InjectedScript],
    area: FloatRect,
    picture: bool,
) -> list[Tile]:
    """Chromium paints a frame of another origin only while it is in the window, so scroll to each.

    `frames` are boxes by frame id. `remote` has the scripts of those in other processes.
    """
    window, places = await evaluate(main.session, "innerHeight", contextId=main.context), []
    for frame, box in frames.items():
        left, top = math.floor(max(box[0], 0)), math.floor(max(box[1], window))
        right, bottom = math.ceil(min(box[2], area["width"])), math.ceil(min(box[3], area["height"]))
        if min(right - left, bottom - top) >= _SMALLEST_FRAME:
            rows = range(top, bottom, window)
            places += [(frame, Tile(left, y, right - left, min(window, bottom - y))) for y in rows]
    if places:
        await main.call("unpin")
    tiles = []
    for frame, place in sorted(places, key=lambda pair: -pair[1].width * pair[1].height)[:_FRAME_TILES]:
        await main.call("scroll", place.top)
        if script := remote.get(frame):
            await attempt(allow_scripts, script.session, True)
            await attempt(script.call, "shown")
        tiles.append(await _shoot(main.session, area, place, 1 if picture else 0.5))
    return tiles


async def _shoot(
    session: CDPSession, area: FloatRect, place: Tile, scale: float, beyond: bool = False
) -> Tile:
    if scale < 1:
        place = place._replace(width=place.width + place.width % 2, height=place.height + place.height % 2)
    corner = {"x": area["x"] + place.left, "y": area["y"] + place.top}
    clip = corner | {"width": place.width, "height": place.height, "scale": scale}
    shot = await session.send(
        "Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": beyond, "optimizeForSpeed": True}
    )
    return place._replace(image=b64decode(shot["data"]))
