"""Scoring a model on labelled text. It needs no Spark."""

from pathlib import Path
from typing import Any

from factmill.conf.flags import with_flags
from factmill.conf.settings import Settings
from factmill.models.evaluation.analysis import analyse
from factmill.models.evaluation.picture import check_picture, draw_curve
from factmill.models.folder import find_model
from factmill.models.training.checks import check_names
from factmill.models.training.output import read_record
from factmill.models.training.session import figures, gradable, score
from factmill.udfs.readers.labelled import data_path, read_part


def evaluate(
    data: str | Path,
    *,
    model: str | Path | None = None,
    plot: str | Path | None = None,
    min_confidence: float | None = None,
    settings: Settings | None = None,
) -> dict[str, Any]:
    """Score a model on the examples in `data`, and return the report that `--json` prints."""
    if plot:
        check_picture(Path(plot))
    settings, folder = with_flags(settings, {"min_confidence": min_confidence}), find_model(model)
    examples, name = read_part(data_path(Path(data), folder.architecture.name), "test")
    warnings = check_names(examples, name)
    threshold = folder.threshold_for(settings)
    results = score(folder, gradable(folder, examples), settings)
    if plot:
        draw_curve(results, Path(plot))
    report = {"examples": len(examples), **figures(results, threshold), "warnings": warnings}
    if results.by_example:
        record = read_record(folder.path)
        report |= analyse(examples, results, threshold, set(record["facts"]) if record else None)
    return report
