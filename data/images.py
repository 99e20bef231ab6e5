"""Reading screenshots."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from .errors import PagecutError, first_problem
from .limits import MAX_PIXELS

# Pillow's own guard would refuse a long retina page. Ours, below, takes its place up to our limit.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")


def read_image(source: Path | bytes | Image.Image | np.ndarray, name: str = "") -> np.ndarray:
    """Any picture as [height, width, 3] uint8 RGB: upright, and on white where it is transparent."""
    name = name or (str(source) if isinstance(source, Path) else "image")
    try:
        if isinstance(source, np.ndarray):
            if source.dtype not in (np.uint8, np.uint16):
                raise ValueError(f"an array must be uint8, not {source.dtype}")
            return _rgb(Image.fromarray(source))
        if isinstance(source, Image.Image):
            return _rgb(source)
        with Image.open(BytesIO(source) if isinstance(source, bytes) else source, formats=_FORMATS) as image:
            return _rgb(image)
    except Image.DecompressionBombError as error:
        raise PagecutError(f"{name}: has more than the limit of {MAX_PIXELS:,} pixels") from error
    except Image.UnidentifiedImageError as error:
        raise PagecutError(f"{name}: not a readable image") from error
    except (OSError, ValueError, TypeError, SyntaxError) as error:  # Pillow's word for a broken PNG
        raise PagecutError(f"{name}: not a readable image ({first_problem(error)})") from error


def _rgb(image: Image.Image) -> np.ndarray:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not image.width * image.height:
        raise ValueError("it has no pixels")
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip instead of scaling
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
