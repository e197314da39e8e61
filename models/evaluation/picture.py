"""The precision-recall curve as a picture."""

from importlib.util import find_spec
from pathlib import Path

from factmill.conf.errors import UsageError

from .scoring import Results

_FORMATS = (".png", ".svg", ".pdf")


def check_picture(path: Path) -> None:
    """Refuse, before any model runs, a picture that could not be written."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"Cannot draw {path}. End its name in one of {', '.join(_FORMATS)}.")
    if not path.parent.is_dir():
        raise UsageError(f"Cannot draw {path}: there is no folder {path.parent}. Check the path.")
    if not find_spec("matplotlib"):
        raise UsageError("Drawing needs matplotlib. Install factmill with its `train` extra.")


def draw_curve(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4.5), dpi=150, layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1.02), xlabel="Recall", ylabel="Precision")
    axes.set_title(f"Area {results.area():.3f}, over {results.expected.total():,} true facts")
    axes.plot(*zip(*results.curve(), strict=True))
    axes.grid(alpha=0.3)
    try:
        figure.savefig(path)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Check the path.") from error
