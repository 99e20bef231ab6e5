"""The readers and writers of Webis-WebSeg-20's nodes, page folders and folds."""

from .data.datasets.webis import (
    NodeTable,
    SegmentationFile,
    edges_file,
    is_page_folder,
    read_folds,
    read_nodes,
    read_page,
    to_webis,
    write_folds,
    write_page,
)

__all__ = [
    "NodeTable",
    "SegmentationFile",
    "edges_file",
    "is_page_folder",
    "read_folds",
    "read_nodes",
    "read_page",
    "to_webis",
    "write_folds",
    "write_page",
]
