"""Writing JSON Lines."""

import json
import re
from collections.abc import Iterable
from typing import Any

# Characters that end a line for some readers, that a terminal obeys, or that UTF-8 cannot hold.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def json_lines(records: Iterable[dict[str, Any]]) -> str:
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", lines)
