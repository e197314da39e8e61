"""Text and tensors, without Spark: extractors, training and scoring."""
