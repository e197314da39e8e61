"""Graph embeddings, which rank the facts that a graph lacks."""
