"""Running pagecut's own script in the frames of a page."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from playwright.async_api import CDPSession, Error

T = TypeVar("T")
_ANSWER_WAIT = 5  # seconds
_FILES = ("injected.js", "typing.js", "completeness.js")
_SOURCE = "".join(Path(__file__).with_name(name).read_text("utf-8") for name in _FILES)
_SCRIPT = f"globalThis.pagecut = {{}}; (() => {{\n{_SOURCE}}})()"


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
class InjectedScript:
    """The functions of injected.js in one document. They fail once that document is gone."""

    session: CDPSession
    context: int

    @classmethod
    async def enter(cls, session: CDPSession, frame: str | None = None) -> Self:
        frame = frame or (await frames_of(session))[0]["id"]
        made = await session.send("Page.createIsolatedWorld", {"frameId": frame, "worldName": "pagecut"})
        await evaluate(session, _SCRIPT, contextId=made["executionContextId"])
        return cls(session, made["executionContextId"])

    async def call(self, function: str, *arguments: Any) -> Any:
        expression = f"pagecut.{function}(...{json.dumps(arguments)})"
        return await evaluate(self.session, expression, contextId=self.context, returnByValue=True)

    async def add_closed_root(self, node: int) -> None:
        """Let the functions see into a closed shadow root of this document, named by its backend id."""
        place = {"backendNodeId": node, "executionContextId": self.context}
        shadow = (await self.session.send("DOM.resolveNode", place))["object"]["objectId"]
        add = "function () { pagecut.addClosedRoot(this) }"
        await self.session.send("Runtime.callFunctionOn", {"objectId": shadow, "functionDeclaration": add})


async def frames_of(session: CDPSession) -> list[dict[str, Any]]:
    """The frames that share the session's process, its own first."""
    trees = [(await session.send("Page.getFrameTree"))["frameTree"]]
    for tree in trees:  # which grows on the way
        trees += tree.get("childFrames", ())
    return [tree["frame"] for tree in trees]


async def allow_scripts(session: CDPSession, allowed: bool) -> None:
    await session.send("Emulation.setScriptExecutionDisabled", {"value": not allowed})
