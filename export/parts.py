"""What each page leaves in the output folder for the files that all pages share."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..data.errors import PagecutError, first_problem
from .claims import PARTS
from .names import FORMATS

_VERSION = 1


def part(stem: str, format: str, content: Any) -> dict[str, str]:
    """The name and text of the file that keeps `content` for each later `finish`."""
    return {_name(stem, format): json.dumps({"version": _VERSION, "content": content})}


def read_parts(folder: Path, stems: list[str], format: str) -> Iterator[Any]:
    for path in (folder / _name(stem, format) for stem in stems):
        try:
            stored = json.loads(path.read_bytes())
            if stored["version"] != _VERSION:
                raise ValueError("another version of pagecut wrote it")
            yield stored["content"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise PagecutError(f"{path}: {first_problem(error)}; export that page again") from error


def stems_with_part(folder: Path, format: str) -> list[str]:
    """The pages that have a share. One whose viewer or screenshot the user has removed has none."""
    stems = (path.name.rsplit(".", 2)[0] for path in (folder / PARTS).glob(f"*.{format}.part"))
    return [stem for stem in stems if (folder / FORMATS[format].patterns[0].format(stem)).exists()]


def _name(stem: str, format: str) -> str:
    # Not called .json, so that a search for results does not find it.
    return f"{PARTS}/{stem}.{format}.part"
