"""Defaults, typed settings, relation schemas and Spark settings."""
