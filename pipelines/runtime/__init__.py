"""File systems, the cluster, batches and safe outputs."""
