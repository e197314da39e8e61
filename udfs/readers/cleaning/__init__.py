"""From markup and page furniture to English prose."""
