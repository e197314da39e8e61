"""Distant supervision: training data from documents and known facts."""

from .job import BagsSummary, make_bags

__all__ = ["BagsSummary", "make_bags"]
