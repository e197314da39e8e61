"""Tensor code that the architectures share."""
