"""A run's input, of which only the files that have changed are read."""

import hashlib
from collections.abc import Collection
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count
from typing import Protocol

from pyspark.sql import DataFrame

from factmill.udfs.readers import InputFile

from ..inputs.corpus import is_little, list_sources
from ..runtime.versions import software_digest
from ..store.runs import Run
from ..store.summary import Summary
from .catalogue import FILE_KEY, FileKey, open_catalogue, save_catalogue
from .request import Request
from .sources import Sources
from .staging import Staged

#: How many runs, each with other sources, can be known for a repeat.
_MOST_REMEMBERED = 100


class Reader(Protocol):
    """How `extract` or `load` reads."""

    def settings(self, source: str) -> object:
        """Return all that decides how a source's files are read."""

    def stage(self, files: list[InputFile], known: DataFrame | None, folder: str) -> Staged:
        """Read these files, or the request's DataFrame, into a folder. `known` is the catalogue of the others."""


class Input:
    def __init__(self, run: Run, request: Request, sources: Sources, reader: Reader) -> None:
        self._run, self._request, self._reader = run, request, reader
        self._sources, self._catalogue = sources.names, open_catalogue(run.store)
        self._files = list_sources(run.store.spark, sources.by_input, run.store.path) if request.paths else []
        rules = {name: _digest(request.command, reader.settings(name), software_digest()) for name in self._sources}
        #: Equal stamps give equal rows. A file without one is always read.
        self._stamps = {
            (file.source, file.path): _digest(file, rules[file.source]) for file in self._files if file.stamp
        }
        # To catalogue a small input costs more than to read it. But what is pruned must leave the catalogue too.
        self._is_catalogued = not is_little(self._files) or (request.prunes and bool(self._catalogue.table.layers))
        self._unread: set[FileKey] = set()
        self._attempts = count(1)
        self._staged: Staged | None = None

    def last_summary(self, version: int) -> Summary | None:
        """Return the summary of a run that had the very same files, if it left this version as the newest."""
        last = self._catalogue.last_runs.get(_digest(self._sources))
        if (
            self._request.reread
            or not last
            or (last["listing"], last["summary"]["version"]) != (self._listing, version)
        ):
            return None
        return Summary(**last["summary"])

    def stage(self) -> Staged:
        """Read the files that are new or have changed."""
        self._run.progress.say("Reading the input")
        if not self._request.reread:
            self._unread = {file for file, stamp in self._stamps.items() if self._catalogued.get(file) == stamp}
        return self._stage()

    def stage_with(self, documents: DataFrame) -> Staged | None:
        """If some of these documents (`source`, `id`) lie in files that were not read, stage again with those too."""
        if not self._unread:
            return None
        known = self._catalogue.rows(self._unread).where("outcome = 'document'")
        needed = known.join(documents, ["source", "id"], "left_semi").select(FILE_KEY).distinct().collect()
        self._unread -= {*map(tuple, needed)}
        return self._stage() if needed else None

    def record(self, summary: Summary) -> None:
        """Catalogue the files that were read, apart from those that could not be: the next run tries them again."""
        if not (staged := self._staged):
            return
        catalogue, sources = self._catalogue, _digest(self._sources)
        last_runs = {other: last for other, last in catalogue.last_runs.items() if other != sources}
        if self._files and len(self._stamps) == len(self._files) and not staged.unreadable:
            last_runs[sources] = {"listing": self._listing, "summary": asdict(summary)}
        if self._is_catalogued:
            failed = staged.found.where("outcome = 'unreadable'").select(FILE_KEY).distinct()
            passed = self._unread | {*map(tuple, failed.collect() if staged.unreadable else ())}
            stamps = {file: stamp for file, stamp in self._stamps.items() if file not in passed}
            if (gone := self._outdated()) or stamps:
                catalogue = replace(catalogue, table=catalogue.with_files(staged.found, stamps, gone, self._run.number))
        self._run.confirm()
        save_catalogue(replace(catalogue, last_runs=dict([*last_runs.items()][-_MOST_REMEMBERED:])))

    def _stage(self) -> Staged:
        files = [file for file in self._files if (file.source, file.path) not in self._unread]
        known = self._catalogue.rows(self._unread) if self._is_catalogued else None
        self._staged = self._reader.stage(files, known, self._run.staging(f"input/{next(self._attempts)}"))
        return self._staged

    def _outdated(self) -> Collection[FileKey]:
        """Without `--prune`, a file that is not among the inputs may be among the next run's."""
        listed = {(file.source, file.path) for file in self._files}
        return [file for file in self._catalogued.keys() - self._unread if self._request.prunes or file in listed]

    @cached_property
    def _catalogued(self) -> dict[FileKey, str]:
        return self._catalogue.stamps(self._sources) if self._is_catalogued else {}

    @cached_property
    def _listing(self) -> str:
        return _digest(sorted(self._stamps.values()), len(self._files), self._request.prunes)


def _digest(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=16).hexdigest()
