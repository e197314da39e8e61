"""The schemas of the DataFrames that pass between stages."""

_SPANS = "sentence_spans array<array<int>>, head_span array<int>, tail_span array<int>"

#: One evidence record, with the fields of `models.records.Evidence` in their order.
RECORD = (
    "sentence string, sentence_spans array<array<int>>, relation string, "
    "head string, head_type string, head_mention string, head_span array<int>, "
    "tail string, tail_type string, tail_mention string, tail_span array<int>, "
    "confidence double, status string"
)

#: What the readers found. `outcome` is "document"; "skipped" (not prose, or not English); "rejected" (one
#: bad record); or "unreadable" (a file, or the rest of one, whose documents are therefore unknown).
CORPUS = (
    "source string, id string, title string, text string, file string, position string, outcome string, reason string"
)

#: Every evidence record of every document. Only `source`, `document`, `head`, `relation`, `tail`,
#: `confidence` and `status` are never null.
STATEMENTS = f"source string, document string, {RECORD}"

#: Every entity in `SUPPORT`. `seed_iri` is its IRI in the seed base. A date or a number has a `value` in the
#: lexical form of the XSD `datatype`, such as "gYear".
ENTITIES = "id string, name string, type string, aliases array<string>, seed_iri string, value string, datatype string"

#: Statements with their names resolved, at every confidence and status. `new` says that the seed base lacks the
#: fact, and is null without one.
SUPPORT = (
    "head_id string, relation string, tail_id string, source string, document string, sentence string, "
    f"head_mention string, tail_mention string, {_SPANS}, confidence double, status string, new boolean"
)

#: The asserted facts at a threshold.
FACTS = "head_id string, relation string, tail_id string, weight long, documents long, confidence double, new boolean"

#: The `documents` Delta table. `record_id` is the id in the input. `id` is the same, unless several texts came with
#: it: then each adds "#" and the start of its `hash`. `size` is the text's, in bytes. `load` gives no title or text.
DOCUMENTS = "source string, id string, record_id string, title string, text string, hash string, size long, file string"

#: The `evidence` Delta table: what a `model` found in the text with this `hash`. One more row, without a record, says
#: that the model has read the text, or gives the `error` that stopped it. A bag model's records have an
#: `encoding` in place of a relation and a confidence.
EVIDENCE = f"hash string, model string, run int, error string, {RECORD}, encoding array<float>"

#: What the model reads: a text, or one part of a long one, which begins at the character `start`.
PARTS = "hash string, title string, text string, size long, part int, start int"

#: What a run could not use. `outcome` is as in `CORPUS`; or "failed" (in the model); or "duplicate" (an id that two
#: texts share).
REJECTS = "source string, id string, file string, position string, outcome string, reason string"


def columns(schema: str) -> list[str]:
    """Return the column names of one of these schemas."""
    return [column.split()[0] for column in schema.split(", ")]
