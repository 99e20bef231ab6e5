"""The repeated units of blocks: by structure where there is a DOM, and by look in a bare screenshot."""

from .finder import find_items

__all__ = ["find_items"]
