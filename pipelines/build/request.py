"""What `extract` or `load` was asked to do, and the checks of it that need no Spark."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pyspark.sql import DataFrame

from factmill.conf.errors import UsageError
from factmill.conf.settings import Settings
from factmill.models.folder import ModelFolder, find_model
from factmill.udfs.readers import check_inputs

from ..graph.iris import namespace
from ..inputs.corpus import FRAME, as_list
from ..inputs.overrides import read_overrides
from ..inputs.seed import check_seed
from ..runtime import files
from ..store.layout import Store
from ..store.lock import check_writable

Inputs = str | Path | Sequence[str | Path] | DataFrame
#: Given in place of a seed base, an overrides file or qualifier columns, this removes the remembered one.
NONE = "none"
DEFAULT_MODEL = "default"


@dataclass(frozen=True)
class Request:
    """The arguments of `extract` or `load`. None means that one was not given."""

    command: Literal["extract", "load"]
    inputs: Inputs
    kb: str | Path
    settings: Settings
    source: str | None = None
    prune: bool = False
    force_prune: bool = False
    seed_kb: str | Path | None = None
    overrides: str | Path | None = None
    model: str | Path | None = None
    qualifier_columns: str | Sequence[str] | None = None
    reread: bool = False

    @property
    def frame(self) -> DataFrame | None:
        return self.inputs if isinstance(self.inputs, DataFrame) else None

    @cached_property
    def paths(self) -> list[str]:
        return [] if isinstance(self.inputs, DataFrame) else as_list(self.inputs)

    @property
    def has_input(self) -> bool:
        return self.frame is not None or bool(self.paths)

    @property
    def prunes(self) -> bool:
        return self.prune or self.force_prune

    @property
    def needs_model(self) -> bool:
        return self.command == "extract" and self.has_input

    @property
    def wants_default_model(self) -> bool:
        return self.model in (None, DEFAULT_MODEL)

    @cached_property
    def model_folder(self) -> ModelFolder:
        """The model that was named, or else the default one."""
        return find_model(None if self.wants_default_model else self.model)

    @cached_property
    def override_rows(self) -> list[list[str]] | None:
        if self.overrides is None:
            return None
        return [] if self.overrides == NONE else [list(row) for row in read_overrides(self.overrides)]

    @property
    def qualifier_names(self) -> list[str] | None:
        names = self.qualifier_columns
        if names is None:
            return None
        if isinstance(names, str):
            names = [] if names == NONE else names.split(",")
        return sorted({name.strip() for name in names} - {""})

    def recorded(self) -> dict[str, Any]:
        """Return the arguments for the run's record."""
        names = ("source", "prune", "force_prune", "reread", "seed_kb", "overrides")
        own = {"model": self.model} if self.command == "extract" else {"qualifier_columns": self.qualifier_columns}
        inputs = self.paths if self.frame is None else [FRAME]
        return {"inputs": inputs, **own} | {name: getattr(self, name) for name in names}

    def check(self, spark: files.Spark) -> None:
        """Refuse what is wrong before anything is written. With `spark` None, check all that needs none."""
        namespace(self.settings.graph.base_iri)
        self._check_input()
        _ = self.override_rows
        if self.seed_kb not in (None, NONE):
            check_seed(str(self.seed_kb))
        is_new = False
        if spark or not files.needs_spark(str(self.kb)):
            store = Store(spark, self.kb)
            check_writable(store.path)
            is_new = not store.exists("models")
            if not self.has_input and not store.numbers("versions"):
                raise UsageError("A new knowledge base needs an input. Give a file, a folder or a glob of documents.")
        if self.model is not None or (self.needs_model and is_new):
            self.model_folder.bundle()

    def _check_input(self) -> None:
        check_inputs(self.paths)
        if self.frame is not None and not self.source:
            raise UsageError("A DataFrame has no path to name it by. Give source=NAME, the same in each refresh.")
        if self.frame is not None and self.frame.isStreaming:
            raise UsageError(f"The DataFrame is a stream. Call {self.command} on each batch, from foreachBatch.")
        if self.command == "load" and not self.has_input:
            raise UsageError("There is nothing to load. Give a file, a folder or a glob of evidence records.")
        if self.prunes and not self.has_input:
            raise UsageError("--prune needs an input. Give a file, a folder or a glob of documents.")
