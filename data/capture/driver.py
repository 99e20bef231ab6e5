"""Watching the process of Playwright's driver, which Playwright itself does not show."""

import asyncio
import os
import sys
from typing import Any

if sys.platform == "win32":
    _EventLoop = asyncio.ProactorEventLoop
else:
    _EventLoop = asyncio.SelectorEventLoop


class DriverLoop(_EventLoop):
    """An event loop for one Playwright at a time. The last process that it started is the driver."""

    _driver: asyncio.SubprocessTransport | None = None

    async def subprocess_exec(self, *arguments: Any, **keywords: Any) -> Any:
        self._driver, protocol = await super().subprocess_exec(*arguments, **keywords)
        return self._driver, protocol

    def driver_died(self) -> bool:
        output = self._driver and self._driver.get_pipe_transport(1)
        return bool(output and output.is_closing())

    def forget_driver(self) -> None:
        self._driver = None

    def disown_driver(self) -> None:
        """In a forked child, let go of the pipes. The driver ends only when all who can write to it have."""
        with open(os.devnull, "r+b") as nothing:
            for number in (0, 1):
                if (
                    pipe := self._driver and self._driver.get_pipe_transport(number)
                ) and not pipe.is_closing():
                    os.dup2(nothing.fileno(), pipe.get_extra_info("pipe").fileno(), inheritable=False)
