"""Filling the templates of HTML files that hold their own style, script and pictures."""

import hashlib
import json
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ...data.content.media import live_address
from ...data.content.survey import printable
from ..palette import block_colour
from ..pictures import jpeg


class Script(NamedTuple):
    text: Markup
    hash: Markup  # by which a Content-Security-Policy allows this script and no other

    @classmethod
    def of(cls, *paths: Path) -> "Script":
        text = "".join(path.read_text("utf-8") for path in paths)
        checksum = b64encode(hashlib.sha256(text.encode()).digest()).decode()
        return cls(Markup(text), Markup(f"'sha256-{checksum}'"))


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@cache
def script(*names: str) -> Script:
    return Script.of(*(Path(__file__).with_name(f"{name}.js") for name in names))


@cache
def style(*names: str) -> Markup:
    return Markup("".join(Path(__file__).with_name(f"{name}.css").read_text("utf-8") for name in names))


def data_address(pixels: np.ndarray, quality: int = 88) -> Markup:
    return Markup("data:image/jpeg;base64," + b64encode(jpeg(pixels, quality)).decode())


def relative(name: str) -> str:
    """The address of a file in the same folder."""
    return quote(name, errors="surrogateescape")


def _data(value: Any) -> Markup:
    """JSON that cannot end the script element that holds it."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(printable(text).replace("<", "\\u003c"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(str(__package__), "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"colour": block_colour, "live": live_address, "relative": relative, "data": _data}
    return environment
