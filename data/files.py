"""Reading JSON files, and writing files so that a killed process never leaves half of one."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from .errors import PagecutError, first_problem

Files = Mapping[str, str | bytes]  # each file's content, by its path from a folder
Model = TypeVar("Model")


def read_json(path: Path, model: type[Model], kind: str) -> Model:
    try:
        return TypeAdapter(model).validate_python(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        raise PagecutError(f"{path}: not {kind} ({first_problem(error)})") from error


def write_atomic(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, making its folder if need be. Text is written as UTF-8."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_files(folder: Path, files: Files) -> list[Path]:
    for name, content in files.items():
        with writing(folder / name):
            write_atomic(folder / name, content)
    return [folder / name for name in files]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PagecutError(f"{path}: cannot write ({first_problem(error)})") from error


def digest(parts: Iterable[bytes | str]) -> str:
    hashes = (hashlib.sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:32]
