"""The classic methods, which need no trained network."""
