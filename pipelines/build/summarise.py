"""A run's summary, made from what its steps returned."""

from dataclasses import replace

from ..store.layout import FORMAT
from ..store.manifest import Manifest, Remembered
from ..store.summary import Report, Summary
from .derive import Derived
from .documents import Update
from .evidence import Extracted
from .staging import Staged

_STILL_TRUE = (
    *("version", "documents", "entities", "facts"),
    *("read", "duplicates", "missing", "held", "text_columns", "left_out"),
    *("skipped", "rejected", "unreadable", "failed", "listed_in"),
    *vars(Report()),
)


def summarise(
    staged: Staged | None, update: Update, extracted: Extracted, listed_in: int | None, derived: Derived
) -> Summary:
    tally = update.tally
    summary = Summary(
        read=tally.read,
        added=tally.added,
        changed=tally.edited + tally.metadata,
        unchanged=tally.unchanged,
        metadata_changed=tally.metadata,
        duplicates=tally.duplicates,
        removed=tally.removed,
        missing=tally.missing,
        held=tally.held,
        failed=extracted.failed,
        listed_in=listed_in,
        extracted=extracted.texts,
        documents=update.count,
        entities=derived.entities,
        facts=derived.facts,
        changed_ids=derived.changed_ids,
        **vars(derived.report),
    )
    return _with_input(summary, staged) if staged else summary


def summarise_repeat(last: Summary, staged: Staged | None = None) -> Summary:
    """Return the summary of a run that has the very input and settings of the `last`."""
    summary = Summary(unchanged=last.read, **{name: getattr(last, name) for name in _STILL_TRUE})
    return _with_input(summary, staged) if staged else summary


def upgrades(previous: Manifest | None, remembered: Remembered) -> list[str]:
    """Return the work that a run did only because its release is not the one that published `previous`."""
    if not previous:
        return []
    old = previous.remembered
    same_model = old.model == remembered.model
    differs = {
        "format": previous.format != FORMAT,
        "extractor": same_model and old.extractor_rules != remembered.extractor_rules,
        "names": old.name_rules != remembered.name_rules or (same_model and old.schema != remembered.schema),
    }
    return [name for name, is_new in differs.items() if is_new]


def _with_input(summary: Summary, staged: Staged) -> Summary:
    return replace(
        summary,
        skipped=staged.skipped,
        rejected=staged.rejected,
        unreadable=staged.unreadable,
        text_columns=staged.text_columns,
        left_out=staged.left_out,
    )
