"""Scoring an extractor against labelled text."""
