"""Taking the screenshot and the DOM of a tab in one and the same state."""

import asyncio
from contextlib import AsyncExitStack, suppress
from typing import Any

from playwright.async_api import CDPSession, Error, FloatRect
from playwright.async_api import Page as Tab

from ..limits import MAX_HEIGHT, MAX_NODES, MAX_PIXELS
from .dump import dump_all
from .injected import InjectedScript, allow_scripts, attempt, evaluate, frames_of
from .options import WINDOW_HEIGHT, CaptureOptions
from .recording import CaptureError, Recording
from .screenshot import TILE_HEIGHT, frame_tiles, page_tiles
from .styles import WIDE_COLOURS

_TRIES = 4  # at a page that moves while it is captured


async def set_window(session: CDPSession, width: int, height: int = WINDOW_HEIGHT) -> None:
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    screen = {"screenWidth": width, "screenHeight": WINDOW_HEIGHT}  # or `max-device-width` sees 800 px
    await session.send("Emulation.setDeviceMetricsOverride", size | screen)


async def document_info(script: InjectedScript) -> dict[str, Any]:
    """The address, title and state of a document, if it is one that can be captured."""
    info = await script.call("info")
    if info["type"] == "application/pdf":
        raise CaptureError("it is a PDF, not a web page")
    if info["elements"] > MAX_NODES:
        raise CaptureError(f"{info['elements']:,} elements are more than the limit of {MAX_NODES:,} nodes")
    return info


async def record(
    tab: Tab, script: InjectedScript, options: CaptureOptions, *, live: bool, borrowed: bool = False
) -> Recording:
    """Capture a loaded tab. A `live` page runs scripts; a `borrowed` one is put back as it was."""
    main = script.session
    if options.script:
        await evaluate(main, options.script)
    info = await document_info(script)
    async with AsyncExitStack() as cleanup:
        sessions = [main]
        for frame in tab.frames[1:]:
            with suppress(Error):  # which is how Playwright says that a frame has no process of its own
                session = await tab.context.new_cdp_session(frame)
                cleanup.push_async_callback(attempt, session.detach)
                sessions += [session] if await attempt(frames_of, session) else []
        scripts: dict[str, InjectedScript] = {}  # of the frames, by id
        for session in sessions:
            if session is not main and not borrowed:
                await attempt(allow_scripts, session, False)
            for frame in (await attempt(frames_of, session) or [])[session is main :]:
                if injected := await attempt(InjectedScript.enter, session, frame["id"]):
                    scripts[frame["id"]] = injected
                    if borrowed:
                        cleanup.push_async_callback(attempt, injected.call, "restore")

        window = await script.call("freeze", True, borrowed)
        if window is None:
            raise CaptureError("the document is empty")
        frames = [(await attempt(each.call, "freeze", False, borrowed), each) for each in scripts.values()]
        if not borrowed and window["hidden"] <= 0:
            await _unfold_frame(main, window, [frame for frame in frames if frame[0]])

        for _ in range(_TRIES):
            if live:
                await script.call("watch")
            area, warnings = await _area(main, options)
            # The DOM travels to us while the browser paints.
            dumps, tiles = await asyncio.gather(
                dump_all(sessions), page_tiles(tab if borrowed else main, area, options.picture)
            )
            if not live or not await script.call("moved"):
                break
        else:
            warnings.append("the page kept moving, so some boxes may be off their pixels")
        if not borrowed and dumps[0].foreign:
            remote = {frame: each for frame, each in scripts.items() if each.session is not main}
            tiles += await frame_tiles(script, dumps[0].foreign, remote, area, options.picture)
        wide = [text for dump in dumps for text in dump.snapshot["strings"] if text.startswith(WIDE_COLOURS)]
        return Recording(
            width=int(area["width"]),
            height=int(area["height"]),
            window_width=window["width"],
            tiles=tiles,
            dumps=dumps,
            colours=dict(zip(wide, await script.call("colours", wide), strict=True)) if wide else {},
            url=info["url"],
            title=info["title"],
            borrowed=borrowed,
            warnings=warnings,
        )


async def _unfold_frame(session: CDPSession, window: Any, frames: list[tuple[Any, InjectedScript]]) -> None:
    """Where the page is mostly one frame that scrolls, as in a frameset, make the window as tall as it."""
    for size, script in frames:
        if size["hidden"] > 0 and size["width"] * size["height"] > 0.4 * window["width"] * window["height"]:
            height = min(window["height"] + size["hidden"], TILE_HEIGHT * 2)
            await set_window(session, window["width"], height)
            await session.send("Page.getLayoutMetrics")  # lays the frames out anew
            after = await attempt(script.call, "freeze", False, False)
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
        raise CaptureError(
            f"{height:,} px is taller than the limit of {limit:,}; --max-height keeps the top part"
        )
    # A right-to-left page overflows to the left, so its window starts at the far end of the content.
    return {"x": window["pageX"], "y": 0, "width": width, "height": height}, warnings
