"""Taking the screenshot and the DOM of a tab in one and the same state."""

import asyncio
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from playwright.async_api import CDPSession, Error, FloatRect
from playwright.async_api import Page as Tab

from ..limits import MAX_HEIGHT, MAX_NODES, MAX_PIXELS
from .dump import dump_all, linked_sheets
from .injected import InjectedScript, allow_scripts, attempt, evaluate, frames_of
from .masking import mask_typing, redact
from .options import WINDOW_HEIGHT, CaptureOptions
from .recording import CaptureError, Dump, Recording, Screen
from .screenshot import TILE_HEIGHT, frame_tiles, mute_resizing, open_page_tiles, page_tiles
from .styles import WIDE_COLOURS

FEED = "it is a feed or sitemap, not a web page; save it and name the file"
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
    if "xml" in info["type"] and info["root"] in ("rss", "feed", "RDF", "urlset", "sitemapindex"):
        raise CaptureError(FEED)
    if info["elements"] > MAX_NODES:
        raise CaptureError(f"{info['elements']:,} elements are more than the limit of {MAX_NODES:,} nodes")
    return info


async def record(
    tab: Tab, script: InjectedScript, options: CaptureOptions, *, live: bool, borrowed: bool = False
) -> Recording:
    """Capture a loaded tab. A `live` page runs scripts; a `borrowed` one is the user's, and is put back."""
    main = script.session
    if options.script:
        await evaluate(main, options.script)
    info = await document_info(script)
    async with AsyncExitStack() as cleanup:
        sessions = [main, *await _remote_sessions(tab, cleanup)]
        if borrowed and not options.viewport:
            await asyncio.gather(*(attempt(mute_resizing, session) for session in sessions))
        frames = await _enter_frames(sessions, borrowed, cleanup)
        mode = {"main": False, "live": live, "borrowed": borrowed, "viewport": options.viewport}
        window = await script.call("freeze", mode | {"main": True})
        if window is None:
            raise CaptureError("the document is empty")
        sizes = [(await attempt(each.call, "freeze", mode), each) for each in frames.values()]
        if not borrowed and not options.viewport and window["hidden"] <= 0:
            await _unfold_frame(main, window, [pair for pair in sizes if pair[0]], mode)

        typed = await mask_typing([script, *frames.values()]) if borrowed else ""
        opened: set[int] = set()  # closed shadow roots in which typing is masked
        tries = 0
        while True:
            tries += 1
            if live:
                await script.call("watch")
            metrics = await main.send("Page.getLayoutMetrics")
            area, warnings = _screen(metrics) if options.viewport else _whole_page(metrics, options)
            shot = partial(open_page_tiles, tab) if borrowed else page_tiles
            # The DOM travels to us while the browser paints.
            dumps, tiles = await asyncio.gather(dump_all(sessions), shot(main, area, options.picture))
            moved = live and await script.call("moved")
            roots = {root: frame for dump in dumps for root, frame in dump.closed_roots.items()}
            if borrowed and tries <= _TRIES and (new := roots.keys() - opened):
                for root in new:
                    await attempt(frames.get(roots[root], script).add_closed_root, root)
                opened |= new
                typed = await mask_typing([script, *frames.values()])
            elif not moved or tries >= _TRIES:
                break
        if moved:
            warnings.append("the page kept moving, so some boxes may be off their pixels")
        if options.viewport:
            _follow_visual_viewport(dumps[0], metrics)
        elif not borrowed and dumps[0].foreign:
            remote = {frame: each for frame, each in frames.items() if each.session is not main}
            tiles += await frame_tiles(script, dumps[0].foreign, remote, area, options.picture)
        for dump in dumps if typed else ():
            redact(dump, typed)
        wide = [text for dump in dumps for text in dump.snapshot["strings"] if text.startswith(WIDE_COLOURS)]
        return Recording(
            width=int(area["width"]),
            height=int(area["height"]),
            window_width=window["width"],
            tiles=tiles,
            dumps=dumps,
            colours=dict(zip(wide, await script.call("colours", wide), strict=True)) if wide else {},
            unrendered={} if options.viewport else await script.call("unrendered"),
            url=info["url"],
            title=info["title"],
            borrowed=borrowed,
            warnings=warnings,
            screen=Screen(area["height"] if options.viewport else window["height"], **window["leftAt"]),
            viewport=options.viewport,
            sheets=await linked_sheets(main, options) if options.sheets else [],
        )


async def _remote_sessions(tab: Tab, cleanup: AsyncExitStack) -> list[CDPSession]:
    """A session for each frame that runs in another process than its parent, and answers."""
    sessions = []
    for frame in tab.frames[1:]:
        with suppress(Error):  # which is how Playwright says that a frame has no process of its own
            session = await tab.context.new_cdp_session(frame)
            cleanup.push_async_callback(attempt, session.detach)
            if await attempt(frames_of, session):
                sessions.append(session)
    return sessions


async def _enter_frames(
    sessions: list[CDPSession], borrowed: bool, cleanup: AsyncExitStack
) -> dict[str, InjectedScript]:
    """The script in each frame but the main one, by the frame's id."""
    scripts = {}
    for session in sessions:
        is_main = session is sessions[0]
        if not is_main and not borrowed:
            await attempt(allow_scripts, session, False)
        for frame in (await attempt(frames_of, session) or [])[is_main:]:
            if script := await attempt(InjectedScript.enter, session, frame["id"]):
                scripts[frame["id"]] = script
                if borrowed:
                    cleanup.push_async_callback(attempt, script.call, "restore")
    return scripts


async def _unfold_frame(
    session: CDPSession, window: Any, frames: list[tuple[Any, InjectedScript]], mode: dict[str, bool]
) -> None:
    """Where the page is mostly one frame that scrolls, as in a frameset, make the window as tall as it."""
    for size, script in frames:
        if size["hidden"] > 0 and size["width"] * size["height"] > 0.4 * window["width"] * window["height"]:
            height = min(window["height"] + size["hidden"], TILE_HEIGHT * 2)
            await set_window(session, window["width"], height)
            await session.send("Page.getLayoutMetrics")  # lays the frames out anew
            after = await attempt(script.call, "freeze", mode)
            if after and after["hidden"] < size["hidden"]:
                return
            await set_window(session, window["width"], window["height"])


def _screen(metrics: dict[str, Any]) -> tuple[FloatRect, list[str]]:
    seen = metrics["cssVisualViewport"]
    width, height = round(seen["clientWidth"]), round(seen["clientHeight"])
    return {"x": seen["pageX"], "y": seen["pageY"], "width": width, "height": height}, []


def _follow_visual_viewport(dump: Dump, metrics: dict[str, Any]) -> None:
    """Boxes count from the window's corner, but a phone or a pinch may show another part of the window."""
    document, seen = dump.snapshot["documents"][0], metrics["cssVisualViewport"]
    unit = metrics["layoutViewport"]["clientWidth"] / metrics["cssLayoutViewport"]["clientWidth"]
    for axis in "XY":
        document[f"scrollOffset{axis}"] = (
            document.get(f"scrollOffset{axis}", 0) + seen[f"offset{axis}"] * unit
        )


def _whole_page(metrics: dict[str, Any], options: CaptureOptions) -> tuple[FloatRect, list[str]]:
    """The part of the page to capture, as wide as the window and as tall as the content, with warnings."""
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
