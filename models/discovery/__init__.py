"""Grouping open phrases into relations."""
