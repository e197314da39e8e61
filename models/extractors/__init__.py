"""One folder per architecture, each with its own training."""
