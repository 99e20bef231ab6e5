"""Rendering pages in Chromium, from any thread. Playwright is imported when the first page needs it."""

import asyncio
import re
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import PagecutError, first_problem
from ..page import Page
from ..sources.addresses import without_secrets
from .options import CaptureOptions
from .recording import CaptureError, Recording
from .snapshot import read_nodes

if TYPE_CHECKING:
    from playwright import async_api, sync_api

__all__ = ["Browser", "CaptureOptions", "capture_async", "capture_sync"]


class Browser:
    """A Chromium that stays warm between captures. Each calling thread gets a tab of its own.

    Playwright runs on a thread and event loop of the browser's own, so the caller may be inside another.
    """

    def __init__(self) -> None:
        from .tabs import Tabs

        self._tabs = Tabs()
        self._captures: set[asyncio.Task[Any]] = set()
        self._closed = False
        self._lock = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="pagecut browser", daemon=True)
        self._thread.start()

    def warm(self) -> None:
        with self._lock:
            if not self._closed:
                asyncio.run_coroutine_threadsafe(self._tabs.start(), self._loop)

    def capture(self, place: Path | str, options: CaptureOptions, name: str = "") -> Page:
        """Render a URL, an HTML file, or an MHTML file that is named as one. `name` is for messages."""
        name = name or without_secrets(str(place))
        with _explained(name, options):
            with self._lock:
                if self._closed:
                    raise CancelledError
                future = asyncio.run_coroutine_threadsafe(self._record(place, options), self._loop)
            return _page(future.result(), name)

    async def _record(self, place: Path | str, options: CaptureOptions) -> Recording:
        if task := asyncio.current_task():
            self._captures.add(task)
            task.add_done_callback(self._captures.discard)
        await self._tabs.start()
        place = place.resolve() if isinstance(place, Path) else place
        async with asyncio.timeout(options.timeout):
            if isinstance(place, Path) and place.suffix.lower() in (".mhtml", ".mht"):
                return await self._tabs.archive(place, options)
            return await self._tabs.visit(place, options)

    def close(self) -> None:
        """End the captures under way, and wait until the browser has gone."""
        with self._lock:
            if self._closed:
                return
            self._closed = True
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stop(self) -> None:
        for task in self._captures:
            task.cancel()
        await asyncio.gather(*self._captures, return_exceptions=True)
        await self._tabs.close()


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
    return Page(recording.screenshot(), nodes, name, url, recording.title, warnings=recording.warnings)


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
