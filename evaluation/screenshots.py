"""Labelled pages as the screenshots that people take of them."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2

from ..data.datasets.frames import Frame
from ..data.datasets.labels import Labels
from ..data.errors import PagecutError
from ..data.inputs import Loader
from ..data.page import Page
from ..data.scale import infer_scale
from ..data.screens import as_jpeg, placed, scrolled
from .files import load_page

Screenshot = Literal["phone", "window"]
_PHONE_WIDTH, _PHONE_SCALE = 390, 2


def taken_as(kind: Screenshot, folder: Path, loader: Loader) -> Page:
    """The page, with its nodes where the screenshot shows them. Its name seeds what is random."""
    if kind == "phone":
        page = load_page(folder, _PHONE_WIDTH, loader)
        if page.width != _PHONE_WIDTH:
            raise PagecutError(f"{folder}: a phone's screenshot needs the saved page, and this is a capture")
        enlarged = cv2.resize(
            page.screenshot, None, fx=_PHONE_SCALE, fy=_PHONE_SCALE, interpolation=cv2.INTER_CUBIC
        )
        return placed(page, enlarged, zoom=_PHONE_SCALE)
    rng, page = random.Random(folder.name), load_page(folder, Labels.load(folder).width, loader)
    page = scrolled(page, rng.choice([0, rng.random()]))
    frame = Frame(page.width, rng.getrandbits(32), desktop=False)
    return placed(page, as_jpeg(frame.around(page.screenshot), 80), *frame.insets[:2])


def bare(page: Page) -> Page:
    """`page` as it is read from a picture file."""
    return replace(page, nodes=None, scale=infer_scale(page.screenshot))
