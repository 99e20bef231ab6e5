"""Taking the screenshot of a whole page, in pieces."""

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


async def page_tiles(source: Tab | CDPSession, area: FloatRect, picture: bool) -> list[Tile]:
    """A borrowed tab takes its own, as one from another session would end Playwright's device emulation."""
    tiles = []
    for top in range(0, int(area["height"]), TILE_HEIGHT):
        place = Tile(0, top, int(area["width"]), min(TILE_HEIGHT, int(area["height"]) - top))
        if isinstance(source, CDPSession):
            tiles.append(await _shoot(source, area, place, picture, beyond=True))
            continue
        # Playwright offers neither a smaller scale nor a quickly packed PNG.
        kind: dict[str, Any] = {} if picture else {"type": "jpeg", "quality": 98}
        clip: FloatRect = {**area, "y": top, "height": place.height}
        image = await source.screenshot(
            clip=clip, full_page=True, scale="css", caret="initial", timeout=0, **kind
        )
        tiles.append(place._replace(image=image))
    return tiles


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
        tiles.append(await _shoot(main.session, area, place, picture, beyond=False))
    return tiles


async def _shoot(session: CDPSession, area: FloatRect, place: Tile, picture: bool, beyond: bool) -> Tile:
    if not picture:
        place = place._replace(width=place.width + place.width % 2, height=place.height + place.height % 2)
    clip = {"x": area["x"] + place.left, "y": place.top, "width": place.width, "height": place.height}
    shot = await session.send(
        "Page.captureScreenshot",
        {
            "clip": {**clip, "scale": 1 if picture else 0.5},
            "captureBeyondViewport": beyond,
            "optimizeForSpeed": True,
        },
    )
    return place._replace(image=b64decode(shot["data"]))
