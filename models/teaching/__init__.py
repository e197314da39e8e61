"""A slow teacher labels a sample of the user's documents, for a fast model to learn from."""
