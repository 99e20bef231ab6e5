"""The formats that are images: overlay and crops."""

from io import BytesIO

import numpy as np
import pytest
import shapely
from export_pages import bare, pixels_in, random_shapes
from PIL import Image, ImageColor

from pagecut.export.formats import Exporter, render
from pagecut.export.overlay import draw
from pagecut.export.palette import ROLE_COLOURS

RING = shapely.box(20, 40, 180, 150) - shapely.box(60, 80, 140, 120)


def test_the_overlay_outlines_a_shape_and_leaves_its_hole():
    result = bare([RING], role="text", importance=3)
    before = result.page.screenshot.copy()
    after = draw(result.page, result)
    colour = ImageColor.getrgb(ROLE_COLOURS["text"])
    assert (after[149, 20:180] == colour).all() and (after[80:120, 59] == colour).all()
    assert (after[80:120, 60:140] == before[80:120, 60:140]).all() and (after[150:] == before[150:]).all()
    assert (after[25:38, 20:60] == colour).all(axis=2).mean() > 0.4  # the label
    assert (result.page.screenshot == before).all()
    assert (np.array(Image.open(BytesIO(render(result, "overlay")))) == after).all()


def test_the_overlay_takes_blocks_without_roles_and_beyond_the_page():
    result = bare([shapely.box(-9, -9, 50, 50), shapely.box(150, 100, 900, 900), shapely.box(70, 70, 71, 71)])
    after = draw(result.page, result)
    assert after.shape == (160, 200, 3)
    assert (after[49, 30:50] == after[49, 49]).all() and (after[49, 49] != after[159, 199]).any()


@pytest.mark.parametrize("seed", range(3))
def test_a_crop_holds_just_the_pixels_of_its_block(tmp_path, seed):
    shapes = [*random_shapes(seed), shapely.Polygon([(0, 0), (91, 10), (30, 77)])]
    result = bare(shapes, role="media")
    paths = Exporter(tmp_path, "crops").write("shot", result)
    assert paths[0] == tmp_path / "shot.crops" / "001-media.png"
    for path, shape, block in zip(paths, shapes, result.blocks, strict=True):
        crop = np.array(Image.open(path).convert("RGBA"))
        window = np.s_[block.box[1] : block.box[3], block.box[0] : block.box[2]]
        inside = pixels_in(shape)[window]
        assert ((crop[..., 3] == 255) == inside).all() and not crop[~inside].any()
        assert (crop[inside, :3] == result.page.screenshot[window][inside]).all()
