"""The whole tree of visual blocks that VIPS finds."""

from .inference.baselines.vips import VisualBlock, structure

__all__ = ["VisualBlock", "structure"]
