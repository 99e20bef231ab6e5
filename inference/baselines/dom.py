"""The `dom` method: the naive cut at block-level elements."""

from ...data.blocks import block_from_nodes
from ...data.boxes import areas
from ...data.page import Page
from ...data.segmentation import Segmentation
from .classic import WINDOW_AREA, ShownNodes, assemble


def segment(page: Page, granularity: float) -> Segmentation:
    """Open every block-level element that is larger than a limit; at granularity 1, every one.

    The limit is 4 windows at granularity 0 and half a window at 0.5.
    """
    nodes = page.require_nodes("the dom method")
    content = ShownNodes(nodes)
    large = areas(nodes.extent) > 4 * (1 - granularity) ** 3 * WINDOW_AREA * page.scale**2
    large |= nodes.is_tag({"html", "body"})
    blocks, waiting = [], [[0]] if content.holds[0] else []
    while waiting:
        run = waiting.pop()
        if (
            large[run[0]]
            and not content.is_inline[run[0]]
            and not content.is_inline[content.children(run[0])].all()
        ):
            waiting += reversed(content.runs(run[0]))
        else:
            blocks.append(block_from_nodes(nodes, run))
    return assemble(page, [blocks])
