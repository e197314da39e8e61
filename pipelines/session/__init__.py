"""Starting Spark."""

from .start import check_java, start_spark, warm_up

__all__ = ["check_java", "start_spark", "warm_up"]
