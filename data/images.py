"""Reading screenshots."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from .errors import PagecutError, first_problem
from .limits import MAX_PICTURE_HEIGHT, MAX_PICTURE_PIXELS, MAX_PIXELS, MAX_WIDTH

# Pillow's own guard would refuse a long retina page. Ours, below, takes its place up to our limit.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_LIMITS = (
    f"a bare screenshot may have {MAX_PICTURE_PIXELS:,} pixels, {MAX_WIDTH:,} across and "
    f"{MAX_PICTURE_HEIGHT:,} down, and that of a capture has a limit of {MAX_PIXELS:,} pixels"
)
_STRIP = 1_000_000  # pixels that are converted at a time, since each step makes a copy


def read_image(
    source: Path | bytes | Image.Image | np.ndarray, name: str = "", stored: bool = False
) -> np.ndarray:
    """Any picture as [height, width, 3] uint8 RGB: upright, and on white where it is transparent.

    A picture that is `stored` in a capture may be as large as a rendered page.
    """
    name = name or (str(source) if isinstance(source, Path) else "image")
    try:
        if isinstance(source, np.ndarray):
            if source.dtype not in (np.uint8, np.uint16):
                raise ValueError(f"an array must be uint8, not {source.dtype}")
            return _rgb(Image.fromarray(source), stored)
        if isinstance(source, Image.Image):
            return _rgb(source, stored)
        with Image.open(BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS) as image:
            return _rgb(image, stored)
    except Image.DecompressionBombError as error:
        raise PagecutError(f"{name}: is too large: {_LIMITS}") from error
    except Image.UnidentifiedImageError as error:
        raise PagecutError(f"{name}: not a readable image") from error
    except (OSError, ValueError, TypeError, SyntaxError) as error:  # Pillow's word for a broken PNG
        raise PagecutError(f"{name}: not a readable image ({first_problem(error)})") from error


def _rgb(image: Image.Image, stored: bool) -> np.ndarray:
    if not (area := image.width * image.height):
        raise ValueError("it has no pixels")
    large = area > MAX_PICTURE_PIXELS or image.width > MAX_WIDTH or image.height > MAX_PICTURE_HEIGHT
    if area > MAX_PIXELS or (large and not stored):
        raise Image.DecompressionBombError
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), -(-_STRIP // image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        if strip.mode.startswith("I"):  # 16-bit grey, which `convert` would clip instead of scaling
            strip = Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
        if strip.has_transparency_data:
            strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
        pixels[top : top + rows] = np.asarray(strip if strip.mode == "RGB" else strip.convert("RGB"))
    return pixels
