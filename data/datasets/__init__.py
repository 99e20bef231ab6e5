"""Labelled pages, and the formats of Webis, COCO and Label Studio."""
