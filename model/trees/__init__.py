"""The trees that the node head cuts: of a page's DOM, or of a screenshot's ink."""
