"""A folder's results as JSON Lines or Parquet: a row for each page, in numbered files."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Any

from ..data.errors import PagecutError
from ..data.segmentation import Segmentation
from ..export.folder import OutputFolder

ROWS = 1000  # to a file


def table_writer(kind: str) -> Callable[[OutputFolder, list[str]], None]:
    """A function that gathers the JSON results of some stems. It starts anew, so no row is there twice."""
    if kind not in ("jsonl", "parquet"):
        raise PagecutError(f"no table is called {kind!r}; choose jsonl or parquet")
    encode = _parquet_encoder() if kind == "parquet" else "".join

    def write(folder: OutputFolder, stems: list[str]) -> None:
        stale, rows = set(folder.path.glob(f"pages-{'[0-9]' * 5}*.{kind}")), _rows(folder, stems)
        for number in count():
            if not (lines := [*islice(rows, ROWS)]):
                break
            stale -= {*folder.share({f"pages-{number:05}.{kind}": encode(lines)})}
        for path in stale:
            folder.withdraw(path.name)

    return write


def _rows(folder: OutputFolder, stems: list[str]) -> Iterator[str]:
    for stem in stems:
        with suppress(PagecutError):  # the page failed, or was written in other formats
            yield Segmentation.load(folder.path / f"{stem}.json").to_json() + "\n"


def _parquet_encoder() -> Callable[[list[str]], bytes]:
    try:
        import pyarrow as pa
        import pyarrow.parquet as pq
    except ImportError as error:
        raise PagecutError("Parquet needs pyarrow, which comes with pagecut[ray]") from error

    # From the result's schema and not from its values, so that every file has the same columns and types.
    root = Segmentation.model_json_schema(mode="serialization")
    plain = {"string": pa.string(), "integer": pa.int32(), "number": pa.float64(), "boolean": pa.bool_()}

    def column(schema: dict[str, Any], above: tuple[str, ...]) -> Any:
        """None for a type within itself: a node's hosts have none of their own."""
        if name := schema.get("$ref"):
            return column(root["$defs"][name.rpartition("/")[2]], (*above, name))
        if "anyOf" in schema:
            return column(schema["anyOf"][0], above)
        if schema["type"] == "array":
            item = schema.get("items") or schema["prefixItems"][0]
            return None if above.count(item.get("$ref")) > 1 else pa.list_(column(item, above))
        if schema["type"] == "object":
            fields = {name: column(one, above) for name, one in schema["properties"].items()}
            return pa.struct({name: kind for name, kind in fields.items() if kind is not None})
        return plain[schema["type"]]

    schema = pa.schema(column(root, ()))

    def encode(lines: list[str]) -> bytes:
        stream = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist([*map(json.loads, lines)], schema), stream, compression="zstd")
        return stream.getvalue().to_pybytes()

    return encode
