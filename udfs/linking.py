"""The keys by which entities are looked up in a seed base, or by an override."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from factmill.conf.schema import COMMON_TYPES, Schema
from factmill.models.resolution.lexicon import countries, standard_type
from factmill.models.resolution.name import Name, Shape, digest, plain_key, read_name, value_key
from factmill.models.resolution.notes import LONE
from factmill.models.resolution.predicates import CLASSES, ENGLISH, LABELS, predicate_word, read_xsd_date
from factmill.models.resolution.roles import BITS, Relations, Role, relation_key
from factmill.models.resolution.values import Value, coarser, read_date, read_money
from factmill.models.resolution.votes import akin

from .names import Batches, batched, rows

#: Before a key, in place of an object: it stands for each entity that has this name or value.
LITERAL = "="
_ANY = sum(BITS.values())


@cache
def _types(type: str) -> int:
    """Return the types that do not contradict this one."""
    if type not in BITS or type == "Other":
        return _ANY
    return sum(bit for other, bit in BITS.items() if other != "Other" and akin(type, other))


def entity_keys(output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take (id, name, type, value, datatype, aliases). Yield (id, key, types) for each name to link by."""

    def keys() -> Iterator[tuple[str, str, int]]:
        for id, text, type, value, datatype, aliases in rows(batches):
            whole = read_name(text, type, Role())
            names = [whole] if value else (read_name(alias, type, Role()) for alias in aliases)
            found = {name.key for name in names if _is_enough(name, whole, id)}
            if value and datatype:
                found.add(value_key(Value(datatype, value)))
            for key in set(map(plain_key, aliases)) if type in COMMON_TYPES else found:
                yield id, key, _types(type)

    return batched(keys(), output)


def _is_enough(name: Name, whole: Name, id: str) -> bool:
    if name.shape in (*LONE, Shape.LOCAL):
        return name.shape == Shape.SINGLE and id == digest(name.key, "Person")
    if name.key in (whole.key, whole.stem):
        return True
    is_nationality = whole.shape == Shape.COUNTRY and name.key in countries()[1]
    return not is_nationality and name.key not in whole.key.split()


def read_subjects(schema: Schema, output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take a seed base's triples, each subject's together.

    Yield (subject, key, types) for its labels and (subject, relation, inverse, object) for its facts, in one schema.
    """
    relations = Relations(schema)
    key_of, roles_of, word_of = cache(relations.key), cache(relations.roles), cache(predicate_word)

    def read(subject: str, triples: set[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        labels, stated, implied = [], 0, 0
        for _, predicate, object, language in triples:
            if language is not None and word_of(predicate) in LABELS:
                labels.append((object, language))
                continue
            if word_of(predicate) in CLASSES and (type := standard_type(relation_key(object.strip("<>")))):
                stated |= _types(type) * (type != "Other")
            role = roles_of(predicate)[0]
            implied |= BITS["Person"] if role.type == "Person" else (role.barred & BITS["Person"]) and ~role.barred
            known = schema.get(key_of(predicate))
            for target in [object] if language is None else (LITERAL + key for key in _literal_keys(object)):
                yield subject, None, None, key_of(predicate), known and known.inverse, target
        english = [text for text, language in labels if language.split("-")[0] in ENGLISH]
        others = [text for text, _ in labels if not english or not text.isascii()]
        types = stated or implied & _ANY or _ANY
        for key in _label_keys({*english, *others}, types == BITS["Person"]):
            yield subject, key, types, None, None, None

    subjects = groupby(rows(batches), itemgetter(0))
    return batched((row for subject, triples in subjects for row in read(subject, set(triples))), output)


def _literal_keys(text: str) -> set[str]:
    """Return the keys of the names and values that a literal states. A day states its month and its year too."""
    date = read_xsd_date(text) or read_date(text)
    values = [date, *coarser(date)] if date else filter(None, [read_money(text)])
    return {plain_key(text), *map(value_key, values)}


def _label_keys(labels: set[str], is_person: bool) -> set[str]:
    names = [read_name(text, "Person" if is_person else "Date" if read_date(text) else None, Role()) for text in labels]
    surnames = {name.person.words[-1] for name in names if name.person and len(name.person.words) > 1}
    return {name.key for name in names if name.key not in surnames and not (is_person and name.shape == Shape.PARTIAL)}


def dropped_facts(drops: Sequence[Sequence[str]], schema: Schema) -> list[tuple[str, str, str]]:
    """Return the keys of the facts that overrides drop, and of those that say the same from the other end."""
    relations = Relations(schema)
    facts = set()
    for _, name, relation, other in drops:
        key = relations.key(relation)
        inverse = schema.get(schema[key].inverse or "") if key in schema else None
        for head, tail in ((head, tail) for head in _called(name) for tail in _called(other)):
            facts.add((head, key, tail))
            if inverse and inverse.inverse == key:
                facts.add((tail, inverse.id, head))
    return sorted(facts)


def _called(text: str) -> set[str]:
    date = read_xsd_date(text) or read_date(text)
    return {plain_key(text), *([value_key(date)] if date else ())}


def entities_called(keys: set[str], output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take (id, aliases). Yield (id, key) where an alias has one of these keys."""
    found = ((id, key) for id, aliases in rows(batches) for key in keys.intersection(map(plain_key, aliases)))
    return batched(found, output)
