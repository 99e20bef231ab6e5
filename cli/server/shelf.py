"""The pages that the server holds, and the references to their blocks."""

import re
import threading
import zlib
from collections.abc import Hashable
from typing import NamedTuple

from ...data.errors import PagecutError
from ...data.files import digest
from ...data.segmentation import Block, Segmentation

MAX_PAGES = 8
_MAX_PIXELS = 150_000_000  # of their screenshots together
_REFERENCE = re.compile(r"\s*\[?([0-9a-f]+)(?:\.([0-9]{1,9}))?\]?\s*")
_DIGITS = 6


class _Held(NamedTuple):
    key: Hashable
    result: Segmentation


class Shelf:
    """A page's reference is a digest of its result, so it never names another, not even after a restart."""

    def __init__(self) -> None:
        self._pages: dict[str, _Held] = {}  # by reference, the one used last at the end
        self._issued: dict[str, str] = {}  # the whole digest of each reference ever given
        self._lock = threading.Lock()

    def add(self, key: Hashable, result: Segmentation) -> str:
        """The reference of `result`, which takes the place of an earlier one with the same `key`."""
        pixels = zlib.crc32(result.page.screenshot.tobytes()) if result.page else 0
        whole, digits = digest([repr(key), result.to_json(), str(pixels)]), _DIGITS
        with self._lock:
            while self._issued.setdefault(whole[:digits], whole) != whole:
                digits += 1
            pages = {name: held for name, held in self._pages.items() if held.key != key}
            self._pages = pages = pages | {whole[:digits]: _Held(key, result)}
            while len(pages) > MAX_PAGES or (len(pages) > 1 and self._pixels() > _MAX_PIXELS):
                del pages[next(iter(pages))]
        return whole[:digits]

    def find(self, reference: str) -> tuple[Segmentation, Block | None]:
        """The page, and the block unless the reference is the page's own."""
        if not (match := _REFERENCE.fullmatch(reference)):
            raise PagecutError(
                f"{reference!r} is not a reference; summarize_page gives some, such as 3fa9c1.4"
            )
        with self._lock:
            if not (held := self._pages.pop(match[1], None)):
                raise PagecutError(
                    f"{reference} is stale: its page has changed or is no longer held; summarise it again"
                )
            self._pages[match[1]] = held
        blocks = held.result.blocks
        if match[2] and not 1 <= int(match[2]) <= len(blocks):
            raise PagecutError(f"{reference}: no such block; the page has {len(blocks)}")
        return held.result, blocks[int(match[2]) - 1] if match[2] else None

    def _pixels(self) -> int:
        return sum(result.width * result.height for _, result in self._pages.values())
