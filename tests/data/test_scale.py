"""The scale of bare screenshots."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pagecut.data.capture.browser import CaptureOptions
from pagecut.data.scale import infer_scale

WORDS = "People judge a page by the blocks that they see, and hardly by its markup. "


def screenshot(width, scale, size=15):
    image = Image.new("RGB", (round(width * scale), round(600 * scale)), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(size * scale)
    for line in range(16):
        pen.text((20 * scale, (20 + 34 * line) * scale), WORDS[line:] + WORDS, "#333", font)
    return np.asarray(image)


@pytest.mark.parametrize(
    ("width", "scale"),
    [
        (1366, 1),
        (1366, 1.25),
        (1366, 2),
        (2560, 1),
        (1280, 2),
        (1170, 1),
        (390, 3),
        (375, 2),
        (412, 2.625),
        (1111, 2),
    ],
)
def test_the_scale_follows_from_width_and_text(width, scale):
    assert infer_scale(screenshot(width, scale)) == scale


@pytest.mark.parametrize("width", [1280, 1366, 1920])
def test_large_text_in_a_usual_window_is_not_taken_for_a_scale(width):
    assert infer_scale(screenshot(width, 1, size=20)) == 1


@pytest.mark.parametrize(
    ("shape", "scale"), [((1, 1), 1), ((900, 1366), 1), ((2532, 1170), 3), ((9, 2880), 2)]
)
def test_without_text_the_width_decides(shape, scale):
    assert infer_scale(np.zeros((*shape, 3), np.uint8)) == scale


def test_a_given_scale_settles_it(loader):
    assert loader.load(screenshot(1366, 2)).scale == 2
    assert loader.load(screenshot(1366, 2), CaptureOptions(scale=1.5)).scale == 1.5


@pytest.mark.parametrize("width", [1152, 1366])
def test_one_screen_of_headlines_is_not_taken_for_a_low_window(width):
    assert infer_scale(screenshot(width / 2, 2, size=16)[:768]) == 1
