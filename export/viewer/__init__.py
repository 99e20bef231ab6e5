"""The templates, style and script of the `html` format."""
