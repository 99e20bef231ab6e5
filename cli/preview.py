"""`pagecut preview`."""

from pathlib import Path
from typing import Annotated

import typer

from .console import progress, say
from .recipe import Overrides, Recipe, training_extra


def command(
    recipe: Recipe,
    overrides: Overrides = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The PNG file to write.")] = Path(
        "batch.png"
    ),
    batch: Annotated[int, typer.Option(min=0, help="Which batch to draw.")] = 0,
) -> None:
    """Draw a batch of augmented training crops.

    Each row is a crop: its picture, its edges, its DOM channels (black where dropped) and its blocks.

    \b
      pagecut preview finetune data.train=my-pages -o batch.png
    """
    with training_extra():
        import cv2

        from ..data.files import write_atomic
        from ..training.bundle import Bundle, prepare, readable
        from ..training.config import Config
        from ..training.crops import Crops
        from ..training.pictures import draw_batch

        config = Config.load(recipe, overrides or ())
        bundle = (
            prepare(config.data, config.bundle, progress) if config.data.train else Bundle.load(config.bundle)
        )
        picture = draw_batch(Crops(readable(config.bundle, bundle.train), config.dense, config.seed)[batch])
        write_atomic(output, cv2.imencode(".png", picture[..., ::-1])[1].tobytes())
    say(f"Wrote {output}")
