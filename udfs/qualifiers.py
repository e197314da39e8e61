"""The qualifiers of each fact's records, merged on the workers."""

import json
from collections.abc import Iterator
from itertools import groupby

import pyarrow as pa

from factmill.models.resolution.qualifiers import as_json, merge, normalise

from .names import Batches, batched, rows


def merge_qualifiers(output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take a key, qualifiers, a document's date and a sentence, each key's together. Yield each key's entries."""

    def facts() -> Iterator[tuple]:
        for key, records in groupby(rows(batches), lambda row: row[:-3]):
            said = {record[-3:] for record in records}
            entries = merge(normalise(json.loads(qualifiers), date, sentence) for qualifiers, date, sentence in said)
            if entries:
                yield *key, as_json(entries)

    return batched(facts(), output)
