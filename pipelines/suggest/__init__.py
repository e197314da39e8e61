"""What a graph lacks: likely facts, and relations that its schema has no name for."""
