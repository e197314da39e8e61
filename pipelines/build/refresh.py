"""The order of the steps that `extract` and `load` share.

Only the evidence is committed as the run goes. All else is worked out from the last published version and this run's
input, so whatever else a killed run left behind is simply not used.
"""

from dataclasses import replace

from ..runtime.batches import caching
from ..store.layout import FORMAT
from ..store.manifest import Remembered
from ..store.runs import Run
from ..store.summary import Summary
from .derive import Documents, derive, published
from .documents import plan_update, stored_documents, write_documents
from .edits import find_edits
from .evidence import add_evidence
from .guards import check_previous, check_update
from .loaded import store_records
from .publish import publish
from .reading import Input
from .rejects import write_rejects
from .summarise import summarise, summarise_repeat


def refresh(run: Run, remembered: Remembered, given: Input | None, dropped: str | None = None) -> Summary:
    """Bring the knowledge base in step with the input and the settings, and publish a version if that changes it."""
    previous = run.previous
    whole = previous if check_previous(run, remembered) else None
    # The last version, if with the same documents this run would publish the same again.
    settled = whole if whole and whole.manifest.format == FORMAT and whole.manifest.remembered == remembered else None
    if settled and given and (last := given.last_summary(settled.number)):
        return summarise_repeat(last)
    staged = given.stage() if given else None
    if settled and staged and staged.digest == settled.manifest.input_digest:
        return summarise_repeat(Summary(**settled.manifest.summary), staged)

    with caching() as cached:
        if given and staged:
            update = plan_update(previous, staged, cached)
            check_update(previous, staged, update.tallies)
            while update.needed is not None and (again := given.stage_with(update.needed)):
                staged, update = again, plan_update(previous, again, cached)
                check_update(previous, staged, update.tallies)
        else:
            assert previous
            update = stored_documents(previous, without=dropped)
        store_records(run, staged, update)
        extracted = add_evidence(run, remembered, update, new_texts=bool(staged and staged.records is None))
        listed_in = write_rejects(run, staged.rejects if staged else None, update.duplicates, extracted.rejects)
        extracted.check(update.count)
        failures_mended = previous is not None and extracted.failed < previous.manifest.failed
        new_evidence = update.tally.changes_documents or failures_mended
        if settled and not new_evidence:
            return replace(summarise(staged, update, extracted, listed_in, published(settled)), version=settled.number)
        with caching(cut=True) as kept:
            edits = find_edits(run, remembered, whole, update, kept) if new_evidence else None
            documents = write_documents(run, update)
            derived = derive(run, remembered, Documents(documents, update.count, new_evidence, edits), whole, kept)

    return publish(
        run,
        summarise(staged, update, extracted, listed_in, derived),
        remembered,
        input_digest=staged.digest if staged else None,
        documents=documents,
        derived=derived,
        sources=update.sources,
        failed=extracted.failed,
    )
