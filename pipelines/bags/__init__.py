"""Distant supervision: training data from documents and known facts, and pooling for bag models."""
