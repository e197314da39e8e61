"""Refusals of a run that would gut or double a graph, or build on a damaged one."""

import shlex
from collections.abc import Mapping

from pyspark.sql import functions as F

from factmill.conf.errors import UsageError

from ..store.inventory import find_damage, refuse_damage
from ..store.manifest import Remembered
from ..store.runs import Run
from ..store.version import Version
from .changes import Tally
from .staging import Staged

#: `--prune` may always remove this many documents of a source.
_HANDFUL = 5


def check_previous(run: Run, remembered: Remembered) -> bool:
    """Refuse damage that the run cannot mend. Return whether the last version's derived tables are whole."""
    if not run.previous:
        return False
    store, manifest = run.store, run.previous.manifest
    damage, evidence = find_damage(store, manifest), store.delta_version("evidence")
    if evidence is None or evidence < manifest.evidence:
        damage["evidence"] = f"evidence/_delta_log lacks commit {manifest.evidence}"
    derived = set(manifest.folders)
    replaced = {manifest.remembered.seed} - {remembered.seed}
    refuse_damage(store, manifest, {folder: damage[folder] for folder in damage.keys() - derived - replaced})
    return derived.isdisjoint(damage)


def check_update(previous: Version | None, staged: Staged, tallies: Mapping[str, Tally]) -> None:
    if not staged.request.force_prune:
        check_pruning(tallies)
    if previous and not staged.request.source:
        _check_new_sources(previous, staged, tallies)


def check_pruning(tallies: Mapping[str, Tally]) -> None:
    """Refuse to remove most of a source, which is more often a broken export than a wish."""
    for source, tally in sorted(tallies.items()):
        if tally.removed > max(_HANDFUL, tally.old / 2):
            raise UsageError(
                f"--prune would remove {tally.removed:,} of the {tally.old:,} documents of {source}, which is over "
                "half. Check the input, or give --force-prune if they are to go."
            )


def _check_new_sources(previous: Version, staged: Staged, tallies: Mapping[str, Tally]) -> None:
    """Refuse new sources that mostly repeat one which this run does not read: that one has probably moved."""
    new = sorted(tallies.keys() - previous.sources.keys())
    if not new or previous.sources.keys() <= tallies.keys():
        return
    # A text is known by its hash. Two loaded documents with the same few records need not be one.
    identity = F.when(F.col("size").isNotNull(), F.col("hash")).otherwise(F.concat("hash", "record_id"))
    others = previous.documents.where(~F.col("source").isin(staged.sources)).select("source", identity.alias("same"))
    own_identity = F.col("hash") if staged.records is None else F.concat("hash", "id")
    coming = staged.rows.where((F.col("outcome") == "document") & F.col("source").isin(new))
    documents = coming.select(F.col("source").alias("new_source"), "id", own_identity.alias("same")).distinct()
    shared = documents.join(others.distinct(), "same", "inner").groupBy("source").count()
    count = sum(tallies[source].added for source in new)
    for source, repeated in shared.where(F.col("count") > count / 2).orderBy(F.desc("count"), "source").head(1):
        raise UsageError(
            f"{new[0]} would be a new source, but {repeated:,} of the {count:,} new documents are already in {source}, "
            f"and would count twice. To continue that source, give --source {shlex.quote(source)}; "
            "to keep both, give --source a new name."
        )
