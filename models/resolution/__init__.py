"""The rules that say which names are one entity. No Spark."""
