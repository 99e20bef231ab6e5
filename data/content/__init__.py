"""The one reader of what a block says."""
