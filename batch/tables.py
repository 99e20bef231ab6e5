"""A batch's results as JSON Lines or Parquet: a row for each page, in numbered files."""

import json
from collections.abc import Callable
from pathlib import Path

from ..data.errors import PagecutError
from ..data.files import write_files
from .manifest import Record

ROWS = 1000  # to a file


def table_writer(kind: str) -> Callable[[Path, list[Record]], None]:
    """A function that gathers the JSON files of some records. It starts anew, so no row is there twice."""
    if kind not in ("jsonl", "parquet"):
        raise PagecutError(f"no table is called {kind!r}; choose jsonl or parquet")
    encode = _parquet_encoder() if kind == "parquet" else b"".join

    def write(folder: Path, records: list[Record]) -> None:
        stale = set(folder.glob(f"pages-{'[0-9]' * 5}.{kind}"))
        for number, start in enumerate(range(0, len(records), ROWS)):
            lines = [(folder / _result(record)).read_bytes() for record in records[start : start + ROWS]]
            stale -= {*write_files(folder, {f"pages-{number:05}.{kind}": encode(lines)})}
        for path in stale:
            path.unlink()

    return write


def _result(record: Record) -> str:
    """`a.json`, and not `a.outline.json`."""
    return min((file for file in record.files if file.endswith(".json")), key=len)


def _parquet_encoder() -> Callable[[list[bytes]], bytes]:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError as error:
        raise PagecutError("Parquet needs pyarrow, which comes with pagecut[ray]") from error

    # Spelt out, so that a file of bare screenshots, whose lists are empty, has the types of any other.
    text, whole, many, record = pa.string(), pa.int32(), pa.list_, pa.struct
    place = {"xpath": text, "css": text}
    part = {"role": text, "box": many(whole), "polygon": many(many(many(many(whole))))}
    nodes = many(record(place | {"within": many(record(place))}))
    block = record(part | {"importance": whole, "score": pa.float64(), "nodes": nodes, "text": text})
    page = {"schema": whole, "source": text, "url": text, "title": text, "width": whole, "height": whole}
    schema = pa.schema(
        page | {"warnings": many(text), "regions": many(record(part | {"blocks": many(block)}))}
    )

    def encode(lines: list[bytes]) -> bytes:
        stream = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist([*map(json.loads, lines)], schema), stream, compression="zstd")
        return stream.getvalue().to_pybytes()

    return encode
