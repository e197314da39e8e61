"""Which source an input continues, so that a switched link or a moved folder is not taken for new documents."""

import glob
import os
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from factmill.udfs.readers.inputs import is_url


class Place(NamedTuple):
    """Where an input was found."""

    #: Absolute, with its links as they were typed. It is the name of a new source.
    path: str
    typed: str
    #: The way to it from the knowledge base. Format 1 did not record that.
    from_base: str | None


def name_sources(inputs: Iterable[Place], sources: Collection[str], known: Mapping[Place, str]) -> dict[Place, str]:
    """Return the source of each input, given a knowledge base's sources and the places from which it read them."""
    by_path = {place.path: source for place, source in known.items()} | {source: source for source in sources}
    by_target = {_target(path): source for path, source in by_path.items()}
    by_typed: dict[str, list[Place]] = {}
    for place in known:
        by_typed.setdefault(place.typed, []).append(place)
    named = {}
    for place in inputs:
        moved = (known[earlier] for earlier in by_typed.get(place.typed, ()) if _has_moved(earlier, place))
        source = by_path.get(place.path) or by_target.get(_target(place.path)) or next(moved, place.path)
        named[place] = source
        by_target.setdefault(_target(place.path), source)
    return named


def _has_moved(earlier: Place, now: Place) -> bool:
    """Return whether two places that were typed alike are one input, and not two of one name in two folders."""
    is_gone = not (os.path.lexists(earlier.path) or glob.glob(earlier.path, recursive=True))  # noqa: PTH207
    moved_with_base = earlier.from_base == now.from_base
    may_be_switched_link = earlier.from_base is None and _target(now.path) != now.path
    return is_gone or moved_with_base or may_be_switched_link


def _target(path: str) -> str:
    """Return where a path leads today. A URL, or a name given with --source, stands for itself."""
    return path if is_url(path) or not path.startswith(os.sep) else os.path.realpath(path)
