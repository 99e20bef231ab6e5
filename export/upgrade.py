"""Taking over an output folder of pagecut 0.1.0, which kept no claims.

Its manifest has a checksum of each page's files. Where there is none, a file is guessed to be a result if it
is no newer than the one that was written last with it. `OutputFolder` keeps a copy of what was guessed.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..data.files import digest
from ..data.page import CAPTURE_FILE
from .claims import PARTS, SHARED, SUFFIX, Claim, Origin, files_like
from .names import EXTRACTED_FILE, FORMATS, MANIFEST_FILE

_SAME_TIME = 0.02  # seconds between files that were written or copied together
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError)
_RESULT = b'{"schema":1,"source":'
_MARKS = {  # what each shared file has near its start
    "index*.html": b'content="pagecut index',
    "coco.json": b"Blocks of web pages, from pagecut",
    "label-studio.json": b'[{"data": {"image": "/data/local-files/?d=images/',
    "label-studio.xml": b'<View>\n  <Header value="Regions"/>',
    "pages-[0-9]*.jsonl": _RESULT,
    "pages-[0-9]*.parquet": b"PAR1",
    EXTRACTED_FILE: b'{"schema": 1, "source":',
}


def adopt(folder: Path) -> None:
    """Write the claims of a folder that has none."""
    with suppress(OSError), os.scandir(folder / PARTS) as entries:
        if any(entry.name.endswith(SUFFIX) for entry in entries):
            return
    claims: dict[str, Claim] = {}

    def claim(stem: str, ids: tuple[str, ...], paths: Iterable[Path], guessed: bool = True) -> None:
        files = {path.relative_to(folder).as_posix(): [digest([path.read_bytes()])] for path in paths}
        if (one := claims.setdefault(stem, Claim(ids=ids))).ids == ids:
            one.guessed += [name for name in files if guessed and name not in one.files]
            one.files |= files

    manifest, listed = folder / MANIFEST_FILE, set()
    for line in _lines(manifest):
        with suppress(*_DAMAGE):
            listed.update(paths := [folder / file for file in line["files"]])
            if paths and _is_plain(line["name"]):
                ids = Origin.of(line["source"], folder).ids
                claim(line["name"], ids, [])
                if digest(path.read_bytes() for path in paths) == line["checksum"]:
                    claim(line["name"], ids, [path for path in paths if path.parent.name != PARTS], False)
    for stem, source, url, paths, last in _unlisted(folder):
        with suppress(*_DAMAGE):
            unchanged = [path for path in paths if path not in listed and _no_newer(path, last)]
            claim(stem, Origin.of(source, folder, url).ids, unchanged)
    for pattern, mark in _MARKS.items():
        for path in folder.glob(pattern):
            last = manifest if claims and manifest.exists() and pattern != EXTRACTED_FILE else path
            with suppress(OSError):
                if mark in _head(path) and _no_newer(path, last) and (listed or mark != b"PAR1"):
                    claim(path.name, SHARED.ids, [path])
    for stem, one in claims.items():
        one.save(folder, stem)


def extracted(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The stem and the line of each page that `extract` wrote a file for."""
    endings = [FORMATS[format].suffix or "" for format in ("text", "markdown", "chunks")]
    for line in _lines(folder / EXTRACTED_FILE):
        file, source = line.get("file"), line.get("source")
        if line.get("schema") == 1 and isinstance(source, str) and isinstance(file, str) and _is_plain(file):
            yield from ((file.removesuffix(end), line) for end in endings if file.endswith(end))


def _unlisted(folder: Path) -> Iterator[tuple[str, str, str, list[Path], Path]]:
    """Pages that name their source: stem, source, address, files, and the file that was written last."""
    for stem, line in extracted(folder):
        yield stem, line["source"], line.get("url", ""), [folder / line["file"]], folder / EXTRACTED_FILE
    for header in folder.glob(f"*/{CAPTURE_FILE}"):
        with suppress(*_DAMAGE):
            paths = [header.with_name(name) for name in ("screenshot.png", "nodes.json.gz", "labels.json")]
            yield header.parent.name, json.loads(header.read_bytes())["source"], "", [header, *paths], header
    manifest = folder / MANIFEST_FILE
    for path in (*folder.glob("*.json"), *folder.glob(f"{PARTS}/*.part")):
        with suppress(*_DAMAGE):
            if path.suffix == ".part":
                stem, part = path.name.rsplit(".", 2)[0], json.loads(path.read_bytes())["content"]
                source = part.get("address") or (part.get("image") or part["data"])["source"]
            elif _head(path).startswith(_RESULT) and _is_as_written(content := path.read_bytes()):
                stem, source = path.stem, json.loads(content)["source"]
            else:
                continue
            patterns = {pattern for format in FORMATS.values() for pattern in format.patterns}
            near = (folder / name for name in files_like(folder, stem, patterns))
            together = [file for file in near if _no_newer(path, file) and _no_newer(file, path)]
            yield stem, source, "", together, manifest if manifest.exists() else path


def _is_as_written(result: bytes) -> bool:
    """Whether a JSON result has the fields of 0.1.0, and has been through no editor that lays it out."""
    return result.count(b"\n") == 1 and result.endswith(b"]}\n") and "metadata" not in json.loads(result)


def _lines(path: Path) -> Iterator[dict[str, Any]]:
    for text in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError):
            if isinstance(line := json.loads(text), dict):
                yield line


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1000)


def _is_plain(name: str) -> bool:
    return Path(name).name == name


def _no_newer(path: Path, other: Path) -> bool:
    return path.is_file() and other.is_file() and path.stat().st_mtime <= other.stat().st_mtime + _SAME_TIME
