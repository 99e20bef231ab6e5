"""The largest page that pagecut takes. Each limit is far above what real pages reach."""

MAX_WIDTH = 8_192  # pixels of a browser window, or of a bare screenshot
MAX_HEIGHT = 100_000  # CSS pixels of a rendered page
MAX_PIXELS = 400_000_000  # of the screenshot of a rendered page
# A small file can hold a huge picture, so one that comes bare is held to less, before it is decoded.
MAX_PICTURE_PIXELS = 150_000_000
MAX_PICTURE_HEIGHT = 4 * MAX_HEIGHT
MAX_NODES = 500_000  # elements and text nodes, frames included
MAX_DEPTH = 1_000  # levels of nesting
