"""The network, its targets and losses, its export to ONNX, and the shipped weights."""
