"""Running pagecut's own script in the frames of a page."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from playwright.async_api import CDPSession, Error
from playwright.async_api import Page as Tab

T = TypeVar("T")
_ANSWER_WAIT = 5  # seconds
_SCRIPT = Path(__file__).with_name("world.js").read_text("utf-8")


async def attempt(function: Callable[..., Awaitable[T]], *arguments: Any) -> T | None:
    """None if a frame has gone or hangs, which must not cost the page."""
    with suppress(Error, TimeoutError):
        return await asyncio.wait_for(function(*arguments), _ANSWER_WAIT)


async def evaluate(session: CDPSession, expression: str, **options: Any) -> Any:
    reply = await session.send(
        "Runtime.evaluate", {"expression": expression, "awaitPromise": True, **options}
    )
    if problem := reply.get("exceptionDetails"):
        raise Error(problem.get("exception", {}).get("description", problem["text"]))
    return reply["result"].get("value")


@dataclass(frozen=True)
class World:
    """The functions of world.js in one document. They fail once that document is gone."""

    session: CDPSession
    context: int

    @classmethod
    async def enter(cls, session: CDPSession, frame: str | None = None) -> Self:
        frame = frame or (await frames_of(session))[0]["id"]
        made = await session.send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "pagecut"})
        await evaluate(session, f"{_SCRIPT};0", contextId=made["executionContextId"])
        return cls(session, made["executionContextId"])

    async def call(self, function: str, *arguments: Any) -> Any:
        expression = f"pagecut.{function}(...{json.dumps(arguments)})"
        return await evaluate(self.session, expression, contextId=self.context, returnByValue=True)


async def frames_of(session: CDPSession) -> list[dict[str, Any]]:
    """The frames that share the session's process, its own first."""

    def walk(tree: dict[str, Any]) -> Iterator[dict[str, Any]]:
        yield tree["frame"]
        for child in tree.get("childFrames", ()):
            yield from walk(child)

    return list(walk((await session.send("Page.getFrameTree"))["frameTree"]))


async def remote_sessions(tab: Tab) -> list[CDPSession]:
    """A session for each frame that runs in another process than its parent."""
    sessions = []
    for frame in tab.frames[1:]:
        with suppress(Error):  # which is how Playwright says that a frame has no process of its own
            sessions.append(await tab.context.new_cdp_session(frame))
    return sessions
