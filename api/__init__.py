"""factmill turns documents into a weighted knowledge graph, with evidence for every fact."""
