"""Sentences, windows and parses."""
