"""XPaths and CSS selectors for nodes."""

import re

from .nodes import TEXT, Nodes
from .segmentation import Locator

_PLAIN_NAME = re.compile(r"[a-z][a-z0-9-]*")
_FOREIGN_ROOTS = frozenset({"svg", "math"})
_STEP = re.compile(r"/(?:\*\[local-name\(\)='([^']*)'\]|([^/\[]+))\[(\d+)\]")


def xpath_step(name: str, position: int, foreign: bool = False) -> str:
    """The step to the `position`th child called `name`. A plain name test matches HTML elements only."""
    if name == TEXT:
        return f"/text()[{position}]"
    if foreign or name in _FOREIGN_ROOTS or not _PLAIN_NAME.fullmatch(name):
        return f"/*[local-name()='{name}'][{position}]"
    return f"/{name}[{position}]"


def xpath_steps(xpath: str) -> list[tuple[str, int]]:
    """The (name, position) of each step."""
    steps = [(blind or plain, int(position)) for blind, plain, position in _STEP.findall(xpath)]
    return [(TEXT if name == "text()" else name, position) for name, position in steps]


def locate(nodes: Nodes, row: int) -> Locator:
    hosts: list[Locator] = []
    host = int(nodes.host[row])
    while host >= 0:
        hosts.insert(0, Locator(xpath=nodes.xpath[host], css=_css(nodes.xpath[host])))
        host = int(nodes.host[host])
    return Locator(xpath=nodes.xpath[row], css=_css(nodes.xpath[row]), within=hosts)


def resolve(nodes: Nodes, locators: list[Locator]) -> list[int]:
    """The rows of those `locators` that the table holds."""
    rows = (nodes.find(place.xpath, [host.xpath for host in place.within]) for place in locators)
    return [row for row in rows if row is not None]


def _css(xpath: str) -> str:
    parts = []
    for name, position in xpath_steps(xpath):
        if name != TEXT:
            escaped = re.sub(r"[^\w-]", lambda match: "\\" + match[0], name)
            parts.append(name if name in ("html", "body") else f"{escaped}:nth-of-type({position})")
    return " > ".join(parts)
