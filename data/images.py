"""Reading screenshots."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from .errors import PagecutError, first_problem


def read_image(source: Path | bytes, name: str = "") -> np.ndarray:
    """Decode an image to [height, width, 3] uint8 RGB."""
    try:
        with Image.open(BytesIO(source) if isinstance(source, bytes) else source) as image:
            return np.asarray(image.convert("RGB"))
    except OSError as error:
        raise PagecutError(f"{name or source}: not a readable image ({first_problem(error)})") from error
