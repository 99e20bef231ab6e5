"""Rendering a page in Chromium, and reading its pixels and nodes."""
