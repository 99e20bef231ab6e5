"""The templates, styles and scripts of the `html` and `reader` formats."""
