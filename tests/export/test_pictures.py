"""The formats that are images: overlay and crops."""

from io import BytesIO

import numpy as np
import pytest
import shapely
from export_pages import bare, pixels_in, random_shapes
from PIL import Image, ImageColor

from pagecut.export.formats import Exporter, render
from pagecut.export.palette import ROLE_COLOURS

RING = shapely.box(20, 40, 180, 150) - shapely.box(60, 80, 140, 120)


def overlay(result):
    return np.array(Image.open(BytesIO(render(result, "overlay"))))


def test_the_overlay_outlines_a_shape_and_leaves_its_hole():
    result = bare([RING], role="text", importance=3)
    before = result.page.screenshot.copy()
    after = overlay(result)
    colour = ImageColor.getrgb(ROLE_COLOURS["text"])
    assert (after[152, 20:180] == colour).all() and (after[80:120, 59] == colour).all()
    assert (after[80:120, 60:140] == before[80:120, 60:140]).all() and (after[153:] == before[153:]).all()
    assert (after[21:34, 16:56] == colour).all(axis=2).mean() > 0.4  # the label
    assert (result.page.screenshot == before).all()
    assert (np.array(Image.open(BytesIO(render(result, "overlay")))) == after).all()


def test_the_overlay_takes_blocks_without_roles_and_beyond_the_page():
    result = bare([shapely.box(-9, -9, 50, 50), shapely.box(150, 100, 900, 900), shapely.box(70, 70, 71, 71)])
    after = overlay(result)
    assert after.shape == (160, 200, 3)
    assert (after[52, 30:50] == after[52, 49]).all() and (after[52, 49] != after[159, 199]).any()


def test_lines_and_labels_hide_no_ink_where_there_is_room():
    result = bare([shapely.box(10, 30, 190, 60), shapely.box(10, 60, 190, 120)], role="text")
    pixels, colour = result.page.screenshot, ImageColor.getrgb(ROLE_COLOURS["text"])
    pixels[:] = 255
    pixels[36:54, 10:80:2] = pixels[66:114, 10:190:2] = 0
    after = overlay(result)
    assert after[(pixels == 0).all(axis=2)].max() < 20
    assert (after[58:62, 100] == colour).all()  # blocks that touch each keep a line


def test_crops_of_an_earlier_run_go_and_other_files_stay(tmp_path):
    exporter = Exporter(tmp_path, "crops")
    exporter.write("shot", bare(random_shapes(0)))
    (mine := tmp_path / "shot.crops" / "mine.png").touch()
    assert {*exporter.write("shot", bare([RING], role="text")), mine} == set(mine.parent.iterdir())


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
