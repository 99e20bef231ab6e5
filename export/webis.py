"""The `webis` format: a segmentation file of Webis-WebSeg-20."""

from ..data.datasets.webis import to_webis
from .selection import Selection


def render(selection: Selection) -> str:
    return to_webis(selection.kept) + "\n"
