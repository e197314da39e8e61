"""What a run is given: a corpus, a seed base and overrides."""
