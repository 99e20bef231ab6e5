"""Rendering a page in Chromium."""

import base64
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from playwright.sync_api import sync_playwright

from .images import read_image
from .page import Page
from .snapshot import STYLES, read_snapshot

_SETTLE = "for (const a of document.getAnimations()) { try { a.finish() } catch { a.cancel() } }"


@dataclass(frozen=True)
class CaptureOptions:
    width: int = 1366
    offline: bool = False
    script: str = ""  # JavaScript to run in the loaded page before it is captured


class Browser:
    """A Chromium that stays warm between captures."""

    def __init__(self) -> None:
        self._playwright = sync_playwright().start()
        self._browser = self._playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu"],
        )

    def capture(self, source: str | Path, options: CaptureOptions) -> Page:
        with self._browser.new_context(
            viewport={"width": options.width, "height": 768}, offline=True
        ) as context:
            tab = context.new_page()
            tab.goto(Path(source).resolve().as_uri())
            session = context.new_cdp_session(tab)
            session.send("Runtime.evaluate", {"expression": f"{options.script};{_SETTLE}"})
            height = min(round(session.send("Page.getLayoutMetrics")["cssContentSize"]["height"]), 16000)
            clip = {"x": 0, "y": 0, "width": options.width, "height": height, "scale": 1}
            shot = session.send(
                "Page.captureScreenshot",
                {"clip": clip, "captureBeyondViewport": True, "optimizeForSpeed": True},
            )
            snapshot = session.send("DOMSnapshot.captureSnapshot", {"computedStyles": list(STYLES)})
            nodes = read_snapshot(snapshot, options.width, height)
            return Page(read_image(base64.b64decode(shot["data"])), nodes, str(source), title=tab.title())

    def close(self) -> None:
        self._browser.close()
        self._playwright.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
