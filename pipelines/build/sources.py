"""The sources of a run's inputs, and the record of where each was read.

That record lies beside the versions, since an input that has only moved publishes none.
"""

import os
from dataclasses import dataclass

from factmill.udfs.readers.inputs import is_url, local_place

from ..inputs.corpus import FRAME, source_of
from ..inputs.places import Place, name_sources
from ..runtime import files
from ..store.history import succeeded_runs
from ..store.runs import Run
from .request import Request


@dataclass(frozen=True)
class Sources:
    #: The source of each input, as it was typed.
    by_input: dict[str, str]
    #: The record of places with this run's, or None if that is as it was.
    places: dict[Place, str] | None = None

    @property
    def names(self) -> list[str]:
        return sorted(set(self.by_input.values()))


def find_sources(run: Run, request: Request) -> Sources:
    """Return the source that was given, or else the one that each input continues or begins."""
    if request.source or not request.has_input:
        return Sources(dict.fromkeys(request.paths if request.frame is None else [FRAME], request.source or ""))
    existing = run.previous.sources if run.previous else {}
    recorded = {place: source for place, source in _recorded(run).items() if source in existing}
    named = name_sources([_place(run, typed) for typed in request.paths], existing, recorded or _format_1(run))
    renewed = {(place.typed, source) for place, source in named.items()}
    places = {place: source for place, source in recorded.items() if (place.typed, source) not in renewed} | named
    return Sources({place.typed: source for place, source in named.items()}, None if places == recorded else places)


def record_places(run: Run, sources: Sources) -> None:
    if sources.places is None:
        return
    earlier = run.store.numbers("sources")
    rows = [place._asdict() | {"source": source} for place, source in sources.places.items()]
    run.store.write_json(f"sources/{run.number}.json", rows)
    for number in earlier:
        run.store.delete(f"sources/{number}.json")


def _place(run: Run, typed: str) -> Place:
    path = source_of(run.store.spark, typed) if is_url(typed) or typed == "-" else local_place(typed)
    base = files.local_path(run.store.path)
    return Place(path, typed, os.path.relpath(path, base) if base and not is_url(typed) else path)


def _recorded(run: Run) -> dict[Place, str]:
    numbers = run.store.numbers("sources")
    rows = run.store.read_json(f"sources/{numbers[-1]}.json") if numbers else []
    return {Place(row["path"], row["typed"], row["from_base"]): row["source"] for row in rows}


def _format_1(run: Run) -> dict[Place, str]:
    """Format 1 recorded no places. But if there is one source, and one input was ever typed, they belong together."""
    if not run.previous or len(run.previous.sources) != 1:
        return {}
    [source] = run.previous.sources
    given = [record["arguments"] for record in succeeded_runs(run.store)]
    typed = {text for arguments in given for text in arguments["inputs"]}
    if len(typed) != 1 or any(arguments.get("source") for arguments in given):
        return {}
    return {Place(source, typed.pop(), None): source}
