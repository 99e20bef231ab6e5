"""From whatever the user names to a Page."""

from pathlib import Path
from typing import Self

from .browser import Browser, CaptureOptions
from .errors import PagecutError
from .images import read_image
from .page import CAPTURE_FILE, Page

Source = str | Path | Page


class Loader:
    """Turns inputs into pages. The browser starts when the first input needs it."""

    def __init__(self, options: CaptureOptions) -> None:
        self.options = options
        self._browser: Browser | None = None

    def load(self, source: Source, options: CaptureOptions | None = None) -> Page:
        """The page at `source`; `options` replace the loader's own for this one."""
        if isinstance(source, Page):
            return source
        path = Path(source)
        if not path.exists():
            raise PagecutError(f"{source}: no such file")
        if (path / CAPTURE_FILE).exists():
            return Page.load(path)
        if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".webp"):
            return Page(read_image(path), source=str(source))
        self._browser = self._browser or Browser()
        return self._browser.capture(path / "page.mhtml" if path.is_dir() else path, options or self.options)

    def close(self) -> None:
        if self._browser:
            self._browser.close()
            self._browser = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
