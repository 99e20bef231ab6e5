"""From a Page to a Segmentation: the network, its decoder and the classic methods."""
