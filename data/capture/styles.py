"""The computed styles that are asked for, and how their values are read."""

from ..traits import numbers

BORDERS = ("border-left-width", "border-top-width", "border-right-width", "border-bottom-width")
# Any of these makes an element the holder of its fixed and absolute descendants.
EFFECTS = ("transform", "translate", "rotate", "scale", "filter")
TEXT_STYLES = ("text-decoration-line", "vertical-align", "white-space", "font-family", "user-select")
TEXT_STYLES += ("font-variant-position", "font-feature-settings")
STYLES = (
    *("display", "position", "float", "direction", "visibility", "opacity", "overflow-x", "overflow-y"),
    *("clip", "clip-path", "contain", "content-visibility", "zoom", "font-size", "font-weight"),
    *("color", "background-color", "background-image", *BORDERS, *EFFECTS, *TEXT_STYLES),
    *("-webkit-text-fill-color", "-webkit-text-stroke-width", "text-shadow", "background-clip", "z-index"),
    *("mix-blend-mode", "box-shadow"),
    *("cursor", "pointer-events", "overlay"),
)
WIDE_COLOURS = ("oklch(", "oklab(", "lab(", "lch(", "color(")  # the others are computed to rgb()


def rgba(value: str, known: dict[str, list[int]]) -> list[int]:
    if not value.startswith("rgb"):
        return known.get(value, [0, 0, 0, 0])
    red, green, blue, alpha = [*numbers(value), 1][:4]
    return [round(red), round(green), round(blue), round(alpha * 255)]
