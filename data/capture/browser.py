"""Rendering pages in Chromium, from any thread. Playwright is imported when the first page needs it."""

import asyncio
import os
import re
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from ..errors import PagecutError, first_problem
from ..page import Page
from ..sources.redaction import without_secrets
from .driver import DriverLoop
from .options import CaptureOptions
from .recording import CaptureError, Recording
from .snapshot import read_nodes

if TYPE_CHECKING:
    from playwright import async_api, sync_api

__all__ = ["Browser", "CaptureOptions", "capture_async", "capture_sync"]
T = TypeVar("T")


class Browser:
    """A Chromium that stays warm between captures. Each calling thread gets a tab of its own.

    Playwright runs on a thread and event loop of the browser's own, so the caller may be inside another.
    """

    def __init__(self) -> None:
        self._closed = False
        self._reset()
        _browsers.add(self)

    def _reset(self) -> None:
        from .tabs import Tabs

        self._tabs = Tabs()
        self._captures: set[asyncio.Task[Any]] = set()
        self._lock = threading.Lock()
        self._loop: DriverLoop | None = None

    def _after_fork(self) -> None:
        """The thread is gone and the browser is the parent's, so the child starts its own if it needs one."""
        if self._loop:
            self._loop.disown_driver()
            _inherited.append((self._loop, self._tabs, self._captures))
        self._reset()

    def _submit(self, work: Callable[[DriverLoop], Coroutine[Any, Any, T]]) -> Future[T]:
        with self._lock:
            if self._closed:
                raise CancelledError
            if not self._loop:
                self._loop = DriverLoop()
                self._thread = threading.Thread(
                    target=self._loop.run_forever, name="pagecut browser", daemon=True
                )
                self._thread.start()
            return asyncio.run_coroutine_threadsafe(work(self._loop), self._loop)

    def warm(self) -> None:
        with suppress(CancelledError):
            self._submit(lambda _: self._tabs.start())

    def capture(self, place: Path | str, options: CaptureOptions, name: str = "") -> Page:
        """Render a URL, an HTML file, or an MHTML file that is named as one. `name` is for messages."""
        name = name or without_secrets(str(place))
        with _explained(name, options):
            return _page(self._submit(partial(self._record_or_restart, place, options)).result(), name)

    async def _record_or_restart(
        self, place: Path | str, options: CaptureOptions, loop: DriverLoop
    ) -> Recording:
        """A driver that dies is not the page's fault, so the page gets a second try with a new one."""
        if task := asyncio.current_task():
            self._captures.add(task)
            task.add_done_callback(self._captures.discard)
        for _ in range(2):
            if loop.driver_died():
                loop.forget_driver()
                self._tabs = type(self._tabs)()
            tabs = self._tabs
            try:
                return await tabs.record(place, options)
            except Exception:  # of any kind, by Playwright's version
                if tabs is self._tabs and not loop.driver_died():
                    raise
        raise CaptureError("Playwright's driver died twice")

    def close(self) -> None:
        """End the captures under way, and wait until the browser has gone."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        if not self._loop:
            return
        asyncio.run_coroutine_threadsafe(self._stop(self._loop), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self, loop: DriverLoop) -> None:
        for task in self._captures:
            task.cancel()
        await asyncio.gather(*self._captures, return_exceptions=True)
        if not loop.driver_died():
            await self._tabs.close()


def _after_fork() -> None:
    for browser in _browsers:
        browser._after_fork()


_browsers: WeakSet[Browser] = WeakSet()
_inherited: list[object] = []  # never collected, since their finalizers would close what is the parent's
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


async def capture_async(tab: "async_api.Page | sync_api.Page", options: CaptureOptions) -> Page:
    """Capture the user's own page, which is left as it was found."""
    from .open_page import record_open_page

    name = without_secrets(tab.url)
    with _explained(name, options):
        return await asyncio.to_thread(_page, await record_open_page(tab, options), name)


def capture_sync(tab: "sync_api.Page", options: CaptureOptions) -> Page:
    """The same for a page of Playwright's sync API, on the thread that opened it."""
    return tab._sync(capture_async(tab, options))  # it has no public way to run a coroutine on its loop


def _page(recording: Recording, name: str) -> Page:
    url = without_secrets(recording.url) if recording.url.startswith("http") else ""
    nodes = read_nodes(recording)
    return Page(
        recording.screenshot(),
        nodes,
        name,
        url,
        recording.title,
        warnings=recording.warnings,
        sheets=recording.sheets,
    )


@contextmanager
def _explained(name: str, options: CaptureOptions) -> Iterator[None]:
    """Turn each way in which a capture fails into one line."""
    from playwright import async_api

    try:
        yield
    except CaptureError as error:
        raise PagecutError(f"{name}: {error}") from error
    except CancelledError as error:
        raise PagecutError(f"{name}: the browser was closed") from error
    except TimeoutError as error:
        raise PagecutError(f"{name}: not captured in {options.timeout:g} s; --timeout allows more") from error
    except async_api.TimeoutError:
        raise PagecutError(f"{name}: no answer in {options.timeout / 2:g} s") from None
    except async_api.Error as error:
        # Playwright's own message repeats the URL, secrets included.
        cause = re.sub(r"^\w+\.\w+: | at \S+://.*", "", first_problem(error))
        if "Download is starting" in cause:
            cause = "it is a download, not a web page"
        elif "crashed" in cause:
            cause = "it crashed the browser's renderer"
        elif code := re.search(r"net::ERR_(\w+)", cause):
            cause = f"did not load ({code[1].replace('_', ' ').lower()})"
        raise PagecutError(f"{name}: {cause}") from None
