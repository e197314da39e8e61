"""factmill turns documents into a weighted knowledge graph, with evidence for every fact.

Each name is imported when it is first used, so that no command waits for another's libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from factmill.conf.errors import FactmillError
    from factmill.conf.settings import load_settings
    from factmill.models.records import Document
    from factmill.pipelines.bags.job import make_bags as bags
    from factmill.pipelines.diff import diff
    from factmill.pipelines.evaluate import evaluate
    from factmill.pipelines.evidence import evidence
    from factmill.pipelines.explore.duplicates import duplicates
    from factmill.pipelines.explore.entity import show
    from factmill.pipelines.explore.path import path
    from factmill.pipelines.explore.view import view
    from factmill.pipelines.export import export
    from factmill.pipelines.extract import extract
    from factmill.pipelines.graph import load_facts, load_graph
    from factmill.pipelines.load import load
    from factmill.pipelines.progress import Progress
    from factmill.pipelines.read import read
    from factmill.pipelines.reclaim import reclaim
    from factmill.pipelines.runs import list_rejects as rejects
    from factmill.pipelines.runs import list_runs as runs
    from factmill.pipelines.session import start_spark
    from factmill.pipelines.sources import drop_source
    from factmill.pipelines.sources import list_sources as sources
    from factmill.pipelines.store import open_version
    from factmill.pipelines.suggest.complete import complete
    from factmill.pipelines.suggest.discover import discover
    from factmill.pipelines.suggest.naming import name_groups, write_schema
    from factmill.pipelines.teach import teach
    from factmill.pipelines.train import train
    from factmill.udfs.prediction import predict

#: Each public name, and where it is defined.
_PLACES = {
    "extract": "pipelines.extract",
    "load": "pipelines.load",
    "export": "pipelines.export",
    "predict": "udfs.prediction",
    "evidence": "pipelines.evidence",
    "read": "pipelines.read",
    "diff": "pipelines.diff",
    "show": "pipelines.explore.entity",
    "path": "pipelines.explore.path",
    "view": "pipelines.explore.view",
    "duplicates": "pipelines.explore.duplicates",
    "complete": "pipelines.suggest.complete",
    "discover": "pipelines.suggest.discover",
    "name_groups": "pipelines.suggest.naming",
    "write_schema": "pipelines.suggest.naming",
    "bags": "pipelines.bags.job:make_bags",
    "teach": "pipelines.teach",
    "train": "pipelines.train",
    "evaluate": "pipelines.evaluate",
    "runs": "pipelines.runs:list_runs",
    "rejects": "pipelines.runs:list_rejects",
    "sources": "pipelines.sources:list_sources",
    "drop_source": "pipelines.sources",
    "reclaim": "pipelines.reclaim",
    "start_spark": "pipelines.session",
    "load_facts": "pipelines.graph",
    "load_graph": "pipelines.graph",
    "open_version": "pipelines.store",
    "load_settings": "conf.settings",
    "Document": "models.records",
    "Progress": "pipelines.progress",
    "FactmillError": "conf.errors",
}
__all__ = [
    "Document",
    "FactmillError",
    "Progress",
    "bags",
    "complete",
    "diff",
    "discover",
    "drop_source",
    "duplicates",
    "evaluate",
    "evidence",
    "export",
    "extract",
    "load",
    "load_facts",
    "load_graph",
    "load_settings",
    "name_groups",
    "open_version",
    "path",
    "predict",
    "read",
    "reclaim",
    "rejects",
    "runs",
    "show",
    "sources",
    "start_spark",
    "teach",
    "train",
    "view",
    "write_schema",
]


def __getattr__(name: str) -> Any:
    if name not in _PLACES:
        raise AttributeError(f"module 'factmill' has no attribute {name!r}")
    module, _, defined = _PLACES[name].partition(":")
    return getattr(import_module(f"factmill.{module}"), defined or name)


def __dir__() -> list[str]:
    return sorted(_PLACES)
