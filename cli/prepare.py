"""`pagecut prepare`."""

from .console import progress, say
from .recipe import Overrides, Recipe, training_extra


def command(recipe: Recipe, overrides: Overrides = None) -> None:
    """Render labelled pages into a training bundle.

    `pagecut train` does this by itself. Do it apart to train on a machine that has no browser:

    \b
      pagecut prepare shipped data.train=my-pages data.bundle=bundle
      pagecut train shipped data.train= data.bundle=bundle
    """
    with training_extra():
        from ..training.bundle import prepare
        from ..training.config import Config

        config = Config.load(recipe, overrides or ())
        bundle = prepare(config.data, config.bundle, progress)
    say(f"{config.bundle}: {len(bundle.train)} samples to train on, {len(bundle.validation)} to validate")
