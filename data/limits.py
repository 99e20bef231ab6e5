"""The largest page that pagecut takes. Each limit is far above what real pages reach."""

MAX_WIDTH = 8_192  # pixels of a browser window
MAX_HEIGHT = 100_000  # CSS pixels of a rendered page
MAX_PIXELS = 400_000_000  # of any screenshot
MAX_NODES = 500_000  # elements and text nodes, frames included
MAX_DEPTH = 1_000  # levels of nesting
