"""The stored version of a page, which `diff --update` keeps as a capture folder."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from ..data.datasets.labels import LABELS_FILE
from ..data.errors import PagecutError
from ..data.files import writing
from ..data.page import CAPTURE_FILE, Page
from ..data.sources.kinds import name_of, path_of

_NEXT = ".next"  # holds the next version until it is whole


def baseline_folder(old: object) -> Path:
    """`old` as a folder that may be written: a capture, an empty folder, or one that is not there yet."""
    if not isinstance(old, str | os.PathLike) or "://" in str(old) or str(old) in ("", "-"):
        raise PagecutError("--update keeps the page in a folder, so OLD must name one")
    folder = Path(old)
    finish_update(folder)
    is_capture = (folder / CAPTURE_FILE).exists() and not (folder / LABELS_FILE).exists()
    if (
        os.path.lexists(folder)
        and not is_capture
        and not (folder.is_dir() and {*os.listdir(folder)} <= {_NEXT})
    ):
        raise PagecutError(
            f"{name_of(folder)}: --update replaces only a stored capture; to start one from this page, "
            f"run `pagecut diff NEW_FOLDER {name_of(folder)} --update`"
        )
    return folder


def store(page: Page, folder: Path) -> None:
    if (path := path_of(page.source or "://")) and path.is_file():
        page = replace(page, source=str(path.resolve()))  # where its links start, from any working folder
    with writing(folder):
        shutil.rmtree(folder / _NEXT, ignore_errors=True)
        page.save(folder / _NEXT)
    finish_update(folder)


def finish_update(folder: Path) -> None:
    """Move a whole next version into place, so that a killed run never leaves half of each."""
    if os.path.exists(folder / _NEXT / CAPTURE_FILE):
        with writing(folder):
            for path in sorted((folder / _NEXT).iterdir(), key=lambda path: path.name == CAPTURE_FILE):
                path.replace(folder / path.name)
            (folder / _NEXT).rmdir()
