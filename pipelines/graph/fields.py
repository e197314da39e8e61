"""What is told of a fact and of its evidence, in every export and command."""

from .. import tables

#: A fact's columns beside its key.
FIGURES = [name for name in tables.columns(tables.FACTS) if name not in tables.FACT_KEY]
#: What one piece of evidence takes from its document.
FROM_DOCUMENT = ("title", "url", "columns")
#: One piece of evidence. Its IRI derives from those of these that it has, in this order, so add only at the end.
EVIDENCE = [
    "source",
    "document",
    "title",
    "sentence",
    "sentence_spans",
    "head_mention",
    "head_span",
    "tail_mention",
    "tail_span",
    "confidence",
    "document_date",
    "url",
    "qualifiers",
    "columns",
]
#: Those that `tables.SUPPORT` holds.
QUOTED = [name for name in EVIDENCE if name not in FROM_DOCUMENT]
#: The fields of a fact or of its evidence that are stored as JSON.
JSON_FIELDS = ("qualifiers", "columns")
#: The `datatype` of a sum of money, in the syntax that Python, Arrow and Java share.
CURRENCY = "^[A-Z]{3}$"
