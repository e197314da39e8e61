"""What a worker runs: plain functions over batches."""
