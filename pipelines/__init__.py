"""The stages that Spark runs."""
