"""The `json` format: the segmentation itself."""

from .selection import Selection


def render(selection: Selection) -> str:
    return selection.kept.to_json() + "\n"
