"""The `records-csv` format: the records as a table for a spreadsheet."""

import csv
import io
import re
from typing import Any

from .records import records_of
from .selection import Selection

_COLUMNS = ["title", "price", "old_price", "currency", "url", "image", "sponsored", "text", "box", "nodes"]
_FORMULA = "[-=+@－＝＋＠]"


def render(selection: Selection) -> str:
    table = io.StringIO()
    table.write("\ufeff")  # without it, Excel does not read UTF-8
    writer = csv.DictWriter(table, _COLUMNS)
    writer.writeheader()
    writer.writerows(map(_row, records_of(selection)))
    return table.getvalue()


def _row(record: dict[str, Any]) -> dict[str, str]:
    prices = {name: record[name] for name in ("old_price", "price") if record[name]}
    row = record | {name: f"{price['amount']:.15g}" for name, price in prices.items()}
    row["currency"] = next((price["currency"] for price in reversed(prices.values())), None)
    row["sponsored"] = str(record["sponsored"]).lower()
    row["box"] = " ".join(map(str, record["box"] or ()))
    row["nodes"] = " | ".join(locator["xpath"] for locator in record["nodes"])
    return {name: _inert(value or "") for name, value in row.items()}


def _inert(text: str) -> str:
    """`text` on one line, such that no spreadsheet runs it, even one that splits cells at semicolons."""
    text = re.sub(f';(?=[" ]*{_FORMULA})', ";'", " ".join(text.split()))
    return "'" + text if re.match(f'"*{_FORMULA}', text) else text
