"""Documents for the commands that read them on this machine alone."""

from collections import Counter
from collections.abc import Iterator, Sequence

from factmill.conf.settings import Settings
from factmill.models.records import Document
from factmill.udfs.readers import read_inputs

from ..progress import Progress


def local_documents(
    inputs: Sequence[str], settings: Settings, outcomes: Counter[str], progress: Progress
) -> Iterator[Document]:
    """Yield the documents. Count each row's outcome, and say why any is not one."""
    for row in read_inputs(inputs, settings.read):
        outcomes[row.outcome] += 1
        if row.outcome == "document":
            yield Document(row.id or "", row.text or "", row.title)
        else:
            progress.say(f"{row.outcome}: {', '.join(filter(None, [row.file, row.position]))}: {row.reason}")
