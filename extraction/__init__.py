"""Main content by rules that the network teaches, a template at a time."""
