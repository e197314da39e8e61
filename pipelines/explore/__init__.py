"""Looking at a published version: one entity in the terminal, or a part of the graph as a page."""
