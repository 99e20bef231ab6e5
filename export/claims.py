"""The note, kept for each page of an output folder, of which files pagecut wrote and from what."""

import fnmatch
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from ..data.errors import PagecutError
from ..data.files import digest, write_files
from ..data.sources.addresses import without_secrets
from ..data.sources.kinds import is_archive, place_of
from ..data.sources.listing import page_folder_of

PARTS = ".parts"  # the hidden folder of pagecut's own notes
SUFFIX = ".claim"


@dataclass(frozen=True)
class Origin:
    """Which input a result is of. Two origins that share one of their `ids` are the same input."""

    label: str
    ids: tuple[str, ...]

    @classmethod
    def of(cls, label: str, folder: Path, url: str = "", content: bytes = b"") -> Self:
        """`url` tells apart the pages of an archive, and `content` those that came without a name.

        A file is known by its whole path and by its path from the output `folder`, so either may move.
        """
        try:
            place = label if "\0" in label else place_of(label)
        except PagecutError:
            place = label
        if content:
            return cls(label, (digest([content]),))
        if isinstance(place, str):
            return cls(label, (digest([os.fsencode(without_secrets(place))]),))
        page = without_secrets(url) if url and is_archive(place) else ""
        paths = [os.path.realpath(page_folder_of(place) or place)]
        with suppress(ValueError):  # another drive
            paths.append(os.path.relpath(paths[0], os.path.realpath(folder)))
        return cls(label, tuple(digest(map(os.fsencode, (path, page))) for path in paths))


SHARED = Origin("", ("shared",))  # of a file that covers all pages


def files_like(folder: Path, stem: str, patterns: Iterable[str]) -> list[str]:
    """What lies where a page's files would go. A pattern has `{}` for the stem, and may end in a glob."""
    names = []
    for pattern in patterns:
        place, _, glob = pattern.rpartition("/") if "*" in pattern else (pattern, "", "")
        path = folder / (name := place.format(stem))
        if glob and path.is_dir():
            names += [f"{name}/{file}" for file in fnmatch.filter(os.listdir(path), glob) if file[0] != "."]
        elif os.path.lexists(path):
            names.append(name)
    return names


class Claim(BaseModel):
    version: Literal[1] = 1
    ids: tuple[str, ...] = ()  # of the origin
    # The digests that each file may have: two while it is being replaced.
    files: dict[str, list[str]] = {}
    guessed: list[str] = []  # files taken for an earlier release's, with no checksum to prove it

    @classmethod
    def load(cls, folder: Path, stem: str) -> Self | None:
        try:
            return cls.model_validate(json.loads((folder / PARTS / (stem + SUFFIX)).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError):
            return cls()  # of no input, so that whatever has this name is left alone

    def save(self, folder: Path, stem: str) -> None:
        write_files(folder, {f"{PARTS}/{stem}{SUFFIX}": json.dumps(vars(self))})

    def holds(self, folder: Path, file: str) -> bool:
        """Whether the file is still as pagecut wrote it."""
        with suppress(OSError):
            return file in self.files and digest([(folder / file).read_bytes()]) in self.files[file]
        return False
