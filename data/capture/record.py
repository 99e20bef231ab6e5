"""Taking the screenshot and the DOM of a tab in one and the same state."""

import asyncio
from contextlib import AsyncExitStack
from typing import Any

from playwright.async_api import CDPSession, FloatRect
from playwright.async_api import Page as Tab

from ..limits import MAX_HEIGHT, MAX_NODES, MAX_PIXELS
from .dump import dump_all
from .options import WINDOW_HEIGHT, CaptureOptions
from .recording import Recording, Refusal
from .screenshot import STRIP, patches, strips
from .styles import WIDE_COLOURS
from .world import World, attempt, evaluate, frames_of, remote_sessions

_TRIES = 4  # at a page that moves while it is captured


async def set_window(session: CDPSession, width: int, height: int = WINDOW_HEIGHT) -> None:
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    screen = {"screenWidth": width, "screenHeight": WINDOW_HEIGHT}  # or `max-device-width` sees 800 px
    await session.send("Emulation.setDeviceMetricsOverride", size | screen)


async def check(world: World) -> dict[str, Any]:
    """The facts of a document, if it is one that can be captured."""
    facts = await world.call("facts")
    if facts["type"] == "application/pdf":
        raise Refusal("it is a PDF, not a web page")
    if facts["elements"] > MAX_NODES:
        raise Refusal(f"{facts['elements']:,} elements are more than the limit of {MAX_NODES:,} nodes")
    return facts


async def record(
    tab: Tab, world: World, options: CaptureOptions, *, live: bool, borrowed: bool = False
) -> Recording:
    """Capture a loaded tab. A `live` page runs scripts; a `borrowed` one is put back as it was."""
    main = world.session
    if options.script:
        await evaluate(main, options.script)
    facts = await check(world)
    async with AsyncExitStack() as leaving:
        sessions = [main]
        for session in await remote_sessions(tab):
            leaving.push_async_callback(attempt, session.detach)
            if await attempt(frames_of, session):
                sessions.append(session)
        worlds: dict[str, World] = {}  # of the frames, by id
        for session in sessions:
            if session is not main and not borrowed:
                await attempt(session.send, "Emulation.setScriptExecutionDisabled", {"value": True})
            for frame in (await attempt(frames_of, session) or [])[session is main :]:
                if entered := await attempt(World.enter, session, frame["id"]):
                    worlds[frame["id"]] = entered
        if borrowed:
            for each in worlds.values():
                leaving.push_async_callback(attempt, each.call, "restore")

        window = await world.call("still", True, borrowed)
        if window is None:
            raise Refusal("the document is empty")
        frames = [(await attempt(each.call, "still", False, borrowed), each) for each in worlds.values()]
        if not borrowed and window["hidden"] <= 0:
            await _unfold_frame(main, window, [frame for frame in frames if frame[0]])

        tries = 0
        while True:
            if live:
                await world.call("watch")
            area, warnings = await _area(main, options)
            # The DOM travels to us while the browser paints.
            dumps, tiles = await asyncio.gather(
                dump_all(sessions), strips(tab if borrowed else main, area, options.picture)
            )
            if not live or not await world.call("moved"):
                break
            if (tries := tries + 1) == _TRIES:
                warnings.append("the page kept moving, so some boxes may be off their pixels")
                break
        if not borrowed and dumps[0].foreign:
            remote = {frame: each for frame, each in worlds.items() if each.session is not main}
            tiles += await patches(world, dumps[0].foreign, remote, area, options.picture)
        wide = [text for dump in dumps for text in dump.snapshot["strings"] if text.startswith(WIDE_COLOURS)]
        return Recording(
            width=int(area["width"]),
            height=int(area["height"]),
            window_width=window["width"],
            tiles=tiles,
            dumps=dumps,
            colours=dict(zip(wide, await world.call("colours", wide), strict=True)) if wide else {},
            url=facts["url"],
            title=facts["title"],
            borrowed=borrowed,
            warnings=warnings,
        )


async def _unfold_frame(session: CDPSession, window: dict[str, int], frames: list[tuple[Any, World]]) -> None:
    """Where the page is mostly one frame that scrolls, as in a frameset, make the window as tall as it."""
    for size, world in frames:
        if size["hidden"] > 0 and size["width"] * size["height"] > 0.4 * window["width"] * window["height"]:
            await set_window(session, window["width"], min(window["height"] + size["hidden"], STRIP * 2))
            await session.send("Page.getLayoutMetrics")  # lays the frames out anew
            after = await attempt(world.call, "still", False, False)
            if after and after["hidden"] < size["hidden"]:
                return
            await set_window(session, window["width"], window["height"])


async def _area(session: CDPSession, options: CaptureOptions) -> tuple[FloatRect, list[str]]:
    """The part of the page to capture: as wide as the window, and as tall as the content."""
    metrics = await session.send("Page.getLayoutMetrics")
    content, window = metrics["cssContentSize"], metrics["cssLayoutViewport"]
    width, height, warnings = window["clientWidth"], round(content["height"]), []
    if options.max_height and height > options.max_height:
        warnings.append(f"the page goes on below {options.max_height:,} px, where the capture stops")
        height = options.max_height
    if height > (limit := min(MAX_HEIGHT, MAX_PIXELS // width)):
        raise Refusal(f"{height:,} px is taller than the limit of {limit:,}; --max-height keeps the top part")
    # A right-to-left page overflows to the left, so its window starts at the far end of the content.
    return {"x": window["pageX"], "y": 0, "width": width, "height": height}, warnings
