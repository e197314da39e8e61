"""The schemas of the DataFrames that pass between stages."""

from collections.abc import Collection
from typing import Any

from factmill.models.records import Evidence, Qualifiers, Span, Status

_SPARK_TYPES: dict[Any, str] = {
    str: "string",
    float: "double",
    Status: "string",
    Span: "array<int>",
    list[Span]: "array<array<int>>",
    Qualifiers | None: "string",
}


def columns(schema: str) -> list[str]:
    """Return the column names of one of these schemas."""
    return [column.split()[0] for column in schema.split(", ")]


def without(schema: str, names: Collection[str]) -> str:
    """Return one of these schemas less some columns."""
    return ", ".join(column for column in schema.split(", ") if column.split()[0] not in names)


#: One evidence record. `qualifiers` is JSON.
RECORD = ", ".join(f"{name} {_SPARK_TYPES[kind]}" for name, kind in Evidence.__annotations__.items())
#: What a record keeps once its ends and its relation have become a fact's key.
QUOTE = without(RECORD, ("head", "head_type", "relation", "tail", "tail_type"))

_FACT_KEY = "head_id string, relation string, tail_id string"
FACT_KEY = columns(_FACT_KEY)


#: What is known of a document beside its text, none of which the model reads. `date` is ISO 8601, as YYYY, YYYY-MM or
#: YYYY-MM-DD. `columns` is a JSON object of the input's further columns that the user keeps.
METADATA = "date string, url string, columns string"

#: What the readers found. `outcome` is "document"; "skipped" (not prose, or not English); "rejected" (one
#: bad record); or "unreadable" (a file, or the rest of one, whose documents are therefore unknown).
CORPUS = (
    "source string, id string, title string, text string, file string, position string, outcome string, reason string, "
    f"{METADATA}, text_column string"
)

#: What the input files held, without their text. Each also has a row whose `outcome` is "file", with its stamp as
#: `hash`. `load` gives rows for each document in each file, and a "column" row with each field as `text_column`.
CATALOGUE = f"{without(CORPUS, ['text'])}, hash string"

#: What `load` found: each record with its document's title, date and URL. `new_fields` names those of the record's
#: fields, stored or not, that no earlier record of its file had.
LOADED = (
    "source string, id string, file string, position string, outcome string, reason string, "
    f"{RECORD}, title string, date string, url string, new_fields array<string>"
)

#: Every evidence record of every document. Only `source`, `document`, `head`, `relation`, `tail`,
#: `confidence` and `status` are never null.
STATEMENTS = f"source string, document string, document_date string, {RECORD}"

#: Every entity in `SUPPORT`. `seed_iri` is its IRI in the seed base. A date or a number has a `value` in the
#: lexical form of the XSD `datatype`, such as "gYear". A sum of money has its ISO currency as the `datatype`.
#: Only a namesake has a `label`, which says which one it is: "Paris (Missouri)".
ENTITIES = (
    "id string, name string, type string, aliases array<string>, seed_iri string, value string, datatype string, "
    "label string"
)


#: Statements with their names resolved, at every confidence and status. `new` says that the seed base lacks the
#: fact, and is null without one.
SUPPORT = f"{_FACT_KEY}, source string, document string, document_date string, {QUOTE}, new boolean"

#: A statement whose names its document has resolved. `same` says that the record itself has one name at both ends.
NAMED = (
    "head_node string, tail_node string, head_clue string, tail_clue string, regions string, relation_key string, "
    f"relation string, same boolean, source string, document string, document_date string, {QUOTE}"
)

#: `SUPPORT` as it is stored, from which `NAMED` can be had again. A row that no reader sees has no ids.
STORED_SUPPORT = (
    f"{SUPPORT}, {without(NAMED, columns(SUPPORT))}, is_turned boolean, "
    "head_id_before string, tail_id_before string, relation_before string, relation_key_before string"
)

#: Each `models.resolution.notes.Note`, and a number of documents that make it. One note may have several rows.
NOTES = (
    "node string, block string, kind string, mark string, barred int, detail string, name string, type string, "
    "rank int, likely boolean, documents long"
)

#: Where a block sends a node, and the id that the node ends up with.
LINKS = "block string, src string, dst string, id string"

#: A seed base's index: a subject (`id`) with the key of a label, or with a fact. `types` holds the types that the
#: bearer of the key may have, as a sum of `roles.BITS`.
SUBJECTS = "id string, key string, types int, relation_key string, inverse string, object string, contains boolean"

#: The asserted facts at a threshold. `first_seen` and `last_seen` are the dates of a fact's earliest and latest
#: document. `qualifiers` is a JSON list of the entries of `models.resolution.qualifiers`.
FACTS = (
    f"{_FACT_KEY}, weight long, documents long, confidence double, new boolean, first_seen string, last_seen string, "
    "qualifiers string"
)

#: The `documents` Delta table. `record_id` is the id in the input. `id` is the same, unless several texts came with
#: it: then each adds "#" and the start of its `hash`. `size` is the text's, in bytes. `load` gives no text.
DOCUMENTS = (
    "source string, id string, record_id string, title string, text string, hash string, size long, file string, "
    f"{METADATA}"
)

#: The `evidence` Delta table: what a `model` found in the text with this `hash`. One more row, without a record, says
#: that the model has read the text, or gives the `error` that stopped it. A bag model's records have an
#: `encoding` in place of a relation and a confidence.
EVIDENCE = f"hash string, model string, run int, error string, {RECORD}, encoding array<float>"

#: A seed base. IRIs are in angle brackets, but for the predicate. `language` is null unless the object is a literal.
SEED = "subject string, predicate string, object string, language string"

#: What the model reads: a text, or one part of a long one, which begins at the character `start`.
PARTS = "hash string, title string, text string, size long, part int, start int"

#: What a run could not use. `outcome` is as in `CORPUS`; or "failed" (in the model); or "duplicate" (an id that two
#: texts share).
REJECTS = "source string, id string, file string, position string, outcome string, reason string"


#: The columns that each Delta table gained with format 2. They are null in what a format 1 release wrote.
ADDED = {"documents": METADATA, "evidence": "qualifiers string"}
