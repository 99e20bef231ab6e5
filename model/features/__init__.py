"""What the node head reads of each node."""
