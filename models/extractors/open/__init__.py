"""Open extraction: (subject, phrase, object) from dependency trees, for relations that nobody has listed."""
