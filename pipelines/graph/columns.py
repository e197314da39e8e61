"""Spark expressions for what the exports and the DataFrames share: labels, IRIs, qualifiers and JSON."""

import json
from collections.abc import Callable, Mapping, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from factmill.conf.schema import Schema
from factmill.models.resolution.qualifiers import KEYS

from .fields import CURRENCY, JSON_FIELDS
from .iris import FORBIDDEN, IRI, MEANT_IRI
from .labels import LAST_WORD, known_labels

SPARK_TYPES = {str: "string", float: "double", bool: "boolean"}
TEXT_MAP = "map<string, string>"


def lookup(table: Mapping[str, str], key: Column) -> Column:
    """Return `table[key]`, or null. The table is one constant, as a column per entry is slow to plan."""
    return F.from_json(F.lit(json.dumps(table)), TEXT_MAP)[key]


def concat(*pieces: str | Column) -> Column:
    """Join constant strings and columns. The result is null if any column is."""
    return F.concat(*(F.lit(piece) if isinstance(piece, str) else piece for piece in pieces))


def public_id(prefix: str = "") -> Column:
    """Return the id that an entity has outside RDF: its IRI in the seed base, if it has one."""
    return F.coalesce(f"{prefix}seed_iri", f"{prefix}id")


def relation_label(schema: Schema) -> Column:
    """Return `labels.relation_label` of the column `relation`."""
    relation = F.col("relation")
    last_word = F.when(is_iri_column(relation), F.regexp_extract(relation, LAST_WORD, 1))
    return F.coalesce(lookup(known_labels(schema), relation), last_word, relation)


def is_iri_column(text: Column) -> Column:
    return text.contains(":") & text.rlike(rf"\A{MEANT_IRI}\z")


def given_iri(column: str) -> Column:
    """Return a user's own IRI in angle brackets, with what no IRI may hold percent-encoded; null if it is no IRI."""
    for character, encoded in FORBIDDEN.items():
        column = f"replace({column}, chr({ord(character)}), '{encoded}')"
    mended = F.expr(column)
    return F.when(mended.rlike(rf"\A{IRI}\z"), F.format_string("<%s>", mended))


def local_name(text: str | Column) -> Column:
    """Percent-encode any text, so that it can end an IRI and follow a prefix in Turtle."""
    encoded = F.url_encode(text)
    for character, escape in (("+", "%20"), ("*", "%2A")):
        encoded = F.replace(encoded, F.lit(character), F.lit(escape))
    return F.regexp_replace(F.regexp_replace(encoded, "^[.]|[.]$", "%2E"), "^-", "%2D")


def with_currency(entities: DataFrame) -> DataFrame:
    """Give a sum of money a `currency`, and the `datatype` of its number."""
    is_money = F.col("datatype").rlike(CURRENCY)
    number = F.when(F.col("value").contains("."), "decimal").otherwise("integer")
    return entities.withColumns(
        {
            "currency": F.when(is_money, F.col("datatype")),
            "datatype": F.when(is_money, number).otherwise(F.col("datatype")),
        }
    )


def typed_qualifiers() -> Column:
    """Return the column `qualifiers` as structs, with a field for each key that has a meaning and a map of the rest."""

    def typed(entry: Column) -> Column:
        other = F.map_filter(entry, lambda key, _: ~key.isin(*KEYS))
        known = (entry[key].cast(SPARK_TYPES[kind]).alias(key) for key, kind in KEYS.items())
        return F.struct(*known, F.when(F.size(other) > 0, other).alias("other"))

    return F.transform(F.from_json("qualifiers", f"array<{TEXT_MAP}>"), typed)


def json_object(field: Callable[[str], Column], names: Sequence[str], nested: Sequence[str] = JSON_FIELDS) -> Column:
    """Return the fields of these names as JSON, without nulls. The `nested` ones hold JSON already, and come last."""
    plain = F.struct(*(field(name).alias(name) for name in names if name not in nested))
    # The last of the plain fields is never an object, so only one brace goes.
    opened = F.call_function("rtrim", F.lit("}"), F.to_json(plain, {"ignoreNullFields": "true"}))
    return concat(
        F.concat_ws(",", opened, *(concat(f'"{name}":', field(name)) for name in names if name in nested)), "}"
    )


def json_array(items: Column) -> Column:
    """Join an array of JSON texts."""
    return concat("[", F.array_join(items, ","), "]")
