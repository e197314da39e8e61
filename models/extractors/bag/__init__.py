"""Distant supervision: finding known names in text, and the models that learn from bags of sentences."""
