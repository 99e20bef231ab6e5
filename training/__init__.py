"""Samples, augmentation, the training loop and checkpoints."""
