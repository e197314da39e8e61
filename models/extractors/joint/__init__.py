"""The `joint` extractor: mentions, entities and relations from one pass of a small encoder."""
