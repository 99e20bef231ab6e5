import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from pagecut import PagecutError
from pagecut.data import images


def header_of(width, height):
    """A PNG without its pixels, which only a refusal before decoding can tell from a broken one."""
    Image.new("1", (1, 1)).save(file := BytesIO(), "PNG")
    png = file.getvalue()
    chunk = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]


@pytest.mark.parametrize("size", [(19_900, 19_900), (8_000, 20_000), (9_000, 10), (1, 500_000)])
def test_a_huge_picture_is_refused_before_it_is_decoded(size):
    with pytest.raises(PagecutError, match="is too large: a bare screenshot may have"):
        images.read_image(header_of(*size))


def test_the_screenshot_of_a_capture_may_be_larger():
    assert images.read_image(Image.new("L", (9_000, 10)), stored=True).shape == (10, 9_000, 3)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "LA", "1"])
def test_strips_join_up(monkeypatch, mode):
    monkeypatch.setattr(images, "_STRIP", 50)
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (31, 7, 4), np.uint8)).convert(mode)
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    assert (images.read_image(image) == np.asarray(on_white)[..., :3]).all()
