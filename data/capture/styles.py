"""The computed styles that are asked for, and how their values are read."""

import re

BORDERS = ("border-left-width", "border-top-width", "border-right-width", "border-bottom-width")
# Any of these makes an element the holder of its fixed and absolute descendants.
EFFECTS = ("transform", "translate", "rotate", "scale", "filter")
STYLES = (
    *("display", "position", "float", "direction", "visibility", "opacity", "overflow-x", "overflow-y"),
    *("clip", "clip-path", "contain", "content-visibility", "zoom", "font-size", "font-weight"),
    *("color", "background-color", "background-image", *BORDERS, *EFFECTS),
)
WIDE_COLOURS = ("oklch(", "oklab(", "lab(", "lch(", "color(")  # the others are computed to rgb()
_NUMBER = re.compile(r"-?\d*\.?\d+(?:e[-+]?\d+)?")


def number(value: str, default: float = 0) -> float:
    match = _NUMBER.search(value)
    return float(match[0]) if match else default


def rgba(value: str, known: dict[str, list[int]]) -> list[int]:
    if not value.startswith("rgb"):
        return known.get(value, [0, 0, 0, 0])
    red, green, blue, alpha = [*_numbers(value), 1][:4]
    return [round(red), round(green), round(blue), round(alpha * 255)]


def clip_hides(value: str) -> bool:
    """Whether a `clip` leaves a pixel at most."""
    sides = _numbers(value)
    return len(sides) == 4 and (sides[2] - sides[0] <= 1 or sides[1] - sides[3] <= 1)


def clip_path_hides(value: str) -> bool:
    """Whether a `clip-path` leaves nothing, in one of the ways that pages hide things."""
    shape, _, inside = value.removesuffix(")").partition("(")
    if shape == "inset":
        shares = [number(side) if side.endswith("%") else 0 for side in inside.partition(" round")[0].split()]
        top, right, bottom, left = [*shares, shares[1]] if len(shares) == 3 else (shares * 4)[:4]
        return top + bottom >= 100 or left + right >= 100
    if shape == "polygon":
        points = _numbers(inside)
        return len(set(points[::2])) == 1 or len(set(points[1::2])) == 1
    return shape in ("circle", "ellipse") and inside.startswith(("0px", "0%"))


def _numbers(value: str) -> list[float]:
    return [float(found) for found in _NUMBER.findall(value)]
