"""The extractor that translates a passage into short sentences that state its facts."""
