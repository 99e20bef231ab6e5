"""The version of pagecut."""

__version__ = "0.1.0"
