"""Asking the browser for its DOM and style sheets."""

import asyncio
from collections import Counter
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from .injected import attempt, frames_of
from .options import CaptureOptions
from .recording import DomPosition, Dump
from .styles import STYLES

_LEVELS = 40  # of the DOM in one reply; the protocol refuses deep nesting


async def dump_all(sessions: list[CDPSession]) -> list[Dump]:
    """The DOM of the main frame, whose session is the first, and of the frames in other processes."""
    dumps: list[Dump] = []
    homes: dict[str, tuple[CDPSession, Dump]] = {}
    frames: list[dict[str, Any]] = []
    for session in sessions:
        try:
            dump, own = await _dump(session), await frames_of(session)
        except Error:
            if not dumps:
                raise
            continue  # a frame may go away at any time
        dumps.append(dump)
        frames += own
        homes |= {frame["id"]: (session, dump) for frame in own}
    for frame in frames:
        if frame.get("parentId") in homes:
            with suppress(Error, ZeroDivisionError):  # the frame has no box
                await _note_owner(*homes[frame["parentId"]], frame, frames[0]["securityOrigin"])
    return dumps


async def _dump(session: CDPSession) -> Dump:
    wanted = {"computedStyles": list(STYLES), "includePaintOrder": True}
    snapshot = await session.send("DOMSnapshot.captureSnapshot", wanted)
    shadowed = any(document["nodes"]["shadowRootType"]["index"] for document in snapshot["documents"])
    dump = Dump(snapshot)
    if shadowed:
        await _note_shadows(session, dump)
    return dump


async def _note_owner(session: CDPSession, dump: Dump, frame: dict[str, Any], origin: str) -> None:
    owner = (await session.send("DOM.getFrameOwner", {"frameId": frame["id"]}))["backendNodeId"]
    model = (await session.send("DOM.getBoxModel", {"backendNodeId": owner}))["model"]
    border, content = model["border"], model["content"]  # x, y of the corners, clockwise from the top left
    inner = [(content[i] - border[i % 2]) / (border[4 + i % 2] - border[i % 2]) for i in (0, 1, 4, 5)]
    dump.owners[owner] = frame["id"], inner
    # "://" is an origin that equals no other, as in an archive.
    if (frame["securityOrigin"] != origin or origin in ("://", "file://")) and _has_content(frame):
        dump.foreign[frame["id"]] = [content[i] for i in (0, 1, 4, 5)]


def _has_content(frame: dict[str, Any]) -> bool:
    return frame["url"] not in ("", "about:blank") and "unreachableUrl" not in frame


async def _note_shadows(session: CDPSession, dump: Dump) -> None:
    """The snapshot follows slots and leaves out what has none, so XPaths need the DOM itself."""
    await session.send("DOM.enable", {"includeWhitespace": "all"})
    deep = {"depth": _LEVELS, "pierce": True}
    root = (await session.send("DOM.getDocument", deep))["root"]
    top = dump.snapshot["strings"][dump.snapshot["documents"][0]["frameId"]]
    # A node, its host if it is a shadow root, and its frame.
    stack: list[tuple[dict[str, Any], int | None, str]] = [(root, None, top)]
    while stack:
        node, host, frame = stack.pop()
        own = node["backendNodeId"]
        if node.get("childNodeCount", 0) > len(node.get("children", ())):
            node = (await session.send("DOM.describeNode", {"backendNodeId": own, **deep}))["node"]
        seen: Counter[str] = Counter()
        for child in node.get("children", ()):
            seen[child["nodeName"]] += child["nodeType"] in (1, 3)  # a doctype is called "html" too
            dump.places[child["backendNodeId"]] = DomPosition(
                host or own, seen[child["nodeName"]], host is not None
            )
            stack.append((child, None, frame))
        for shadow in node.get("shadowRoots", ()):
            if shadow["shadowRootType"] != "user-agent":
                stack.append((shadow, own, frame))
            if shadow["shadowRootType"] == "closed":
                dump.closed_roots[shadow["backendNodeId"]] = frame
        if "contentDocument" in node:
            stack.append((node["contentDocument"], None, node["frameId"]))
    await session.send("DOM.disable")


async def linked_sheets(session: CDPSession, options: CaptureOptions) -> list[str]:
    """The text of each style sheet that the page links or imports."""
    headers: list[dict[str, Any]] = []

    def note(event: dict[str, Any]) -> None:
        headers.append(event["header"])

    session.on("CSS.styleSheetAdded", note)
    await asyncio.gather(session.send("DOM.enable"), session.send("CSS.enable"))
    session.remove_listener("CSS.styleSheetAdded", note)
    linked = [one for one in headers if one["sourceURL"] and not one["isInline"]]
    if replay := options.replay:  # the browser keeps no text of what was replayed
        texts = [reply[1].decode(errors="replace") for one in linked if (reply := replay(one["sourceURL"]))]
    else:
        asked = ({"styleSheetId": one["styleSheetId"]} for one in linked)
        replies = await asyncio.gather(*(attempt(session.send, "CSS.getStyleSheetText", it) for it in asked))
        texts = [reply["text"] for reply in replies if reply]
    # Only enabling lists the sheets that are there, and the next archive may have this tab.
    await asyncio.gather(session.send("CSS.disable"), session.send("DOM.disable"))
    return texts
