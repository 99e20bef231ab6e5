"""The version of pagecut."""

__version__ = "0.2.0"
