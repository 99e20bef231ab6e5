"""From whatever the user names to a Page."""

import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from PIL import Image

from .capture.browser import Browser, CaptureOptions, capture_async, capture_sync
from .datasets import webis
from .errors import PagecutError
from .images import read_image
from .page import CAPTURE_FILE, Page
from .scale import infer_scale
from .sources.listing import Input, Named, expand
from .sources.pages import locate
from .sources.policy import options_for
from .sources.raw import RawPage, about
from .sources.redaction import concealer, without_secrets
from .sources.retries import Retries
from .sources.saved import openable

if TYPE_CHECKING:
    from playwright import async_api, sync_api

__all__ = ["Input", "Loader", "Source", "expand", "load_async"]

# A name, the bytes of a file, a picture (an array is RGB), or a page that is loaded or open already.
Source: TypeAlias = "Named | Input | RawPage | Image.Image | np.ndarray | Page | sync_api.Page"


class Loader:
    """Turns inputs into pages, from any number of threads. The browser starts when an input needs it."""

    def __init__(self, options: CaptureOptions | None = None) -> None:
        self.options = options or CaptureOptions()
        self._browser: Browser | None = None
        self._retries = Retries()
        self._lock = threading.Lock()

    def load(self, source: Source, options: CaptureOptions | None = None) -> Page:
        """The page at `source`; `options` replace the loader's own for this one."""
        options = options or self.options
        if isinstance(source, Page):
            return source
        if isinstance(source, Image.Image | np.ndarray):
            return _bare(read_image(source, "image"), "image", options)
        if isinstance(source, str | bytes | os.PathLike):
            source = Input(Path(source) if isinstance(source, os.PathLike) else source)
        if not isinstance(source, Input | RawPage):
            return _open_page(source, options)
        page = locate(source) if isinstance(source, Input) else source
        with about(page.source):
            return self._render(page, options)

    def _render(self, raw: RawPage, options: CaptureOptions) -> Page:
        place, name = raw.place, raw.source
        options = replace(options, folder=options.folder or raw.folder, replay=options.replay or raw.replay)
        if isinstance(place, str):
            options = options if options.replay else options_for(place, options, raw.named_by)
            browser = self._started()
            page = self._retries.run(lambda: browser.capture(place, options, name), place, options.timeout)
            return _concealed(page, place)
        if raw.kind == "capture" and isinstance(place, Path):
            return Page.load(place) if (place / CAPTURE_FILE).exists() else webis.read_page(place)
        if raw.kind == "image":
            return _bare(read_image(place, name), name, options)
        with openable(place, raw.kind) as (path, url):
            page = self._started().capture(path, options, name)
        page.url = page.url or without_secrets(url)
        return _concealed(page, url)

    def warm(self) -> None:
        """Start the browser in the background. If that fails, the first page to need it says why."""
        self._started().warm()

    def _started(self) -> Browser:
        with self._lock:
            self._browser = self._browser or Browser()
            return self._browser

    def close(self) -> None:
        with self._lock:
            browser, self._browser = self._browser, None
            self._retries.cancel()
            self._retries = Retries()
        if browser:
            browser.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


async def load_async(page: "async_api.Page", options: CaptureOptions | None = None) -> Page:
    """Capture an open page of Playwright's async API, and leave it as it was found."""
    return _concealed(await capture_async(page, options or CaptureOptions()), page.url)


def _concealed(page: Page, url: str) -> Page:
    """A page may repeat the address that it was asked for, in a link, a form or its text."""
    if conceal := concealer(url):
        page.url, page.title = conceal(page.url), conceal(page.title)
        page.warnings = list(map(conceal, page.warnings))
        if nodes := page.nodes:
            nodes.text[:] = map(conceal, nodes.text)
            nodes.attributes[:] = (
                {name: conceal(text) for name, text in own.items()} for own in nodes.attributes
            )
    return page


def _bare(picture: np.ndarray, name: str, options: CaptureOptions) -> Page:
    return Page(picture, source=name, scale=options.scale or infer_scale(picture))


def _open_page(source: Any, options: CaptureOptions) -> Page:
    from playwright import async_api, sync_api

    if isinstance(source, sync_api.Page):
        return _concealed(capture_sync(source, options), source.url)
    if isinstance(source, async_api.Page):
        raise PagecutError("a page of Playwright's async API needs `await pagecut.segment_async(page)`")
    raise PagecutError(f"a {type(source).__name__} is not a URL, path, image or Playwright page")
