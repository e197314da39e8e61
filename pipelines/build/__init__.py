"""The steps from the rows that a run read to a published version."""
