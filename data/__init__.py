"""Pages, segmentations, and the ways to get them: capture, images and labelled data sets."""
