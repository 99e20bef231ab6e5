"""What changed between two versions of a page, and which pages are alike."""
