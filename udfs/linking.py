"""The keys by which entities are looked up in a seed base, or by an override."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa
from rapidfuzz import fuzz, process

from factmill.conf.schema import COMMON_TYPES, Schema
from factmill.models.resolution import corrections
from factmill.models.resolution.clues import Basis, read_hint
from factmill.models.resolution.context import meaning
from factmill.models.resolution.lexicon import countries, listed, standard_type
from factmill.models.resolution.name import Name, Shape, digest, plain_key, read_name, value_key
from factmill.models.resolution.notes import LONE
from factmill.models.resolution.predicates import CLASSES, ENGLISH, LABELS, predicate_word, read_xsd_date
from factmill.models.resolution.regions import region_keys, regions
from factmill.models.resolution.roles import BITS, Relations, Role, relation_key
from factmill.models.resolution.spelling import fold
from factmill.models.resolution.values import Value, coarser, read_date, read_money
from factmill.models.resolution.votes import akin

from .names import Batches, batched, rows

#: Before a key, in place of an object: it stands for each entity that has this name or value.
LITERAL = "="
_ANY = sum(BITS.values())
#: The region that an entity lies in counts for so many other things that it shares with a subject.
_OWN_REGION = 10
#: The least likeness of a near name, out of 100.
_NEAR = 65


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

    Yield (subject, key, types) for its labels, and (subject, relation, inverse, object, whether that contains it) for
    its facts, in one schema.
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
            known, contains = schema.get(key_of(predicate)), meaning(key_of(predicate)) == "in"
            for target in [object] if language is None else (LITERAL + key for key in _literal_keys(object)):
                yield subject, None, None, key_of(predicate), known and known.inverse, target, contains
        english = [text for text, language in labels if language.split("-")[0] in ENGLISH]
        others = [text for text, _ in labels if not english or not text.isascii()]
        types = stated or implied & _ANY or _ANY
        for key in _label_keys({*english, *others}, types == BITS["Person"]):
            yield subject, key, types, None, None, None, None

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


def region_context(output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take (id, clue, regions). Yield (id, key, weight, region) for each region in or near an entity.

    `region` is set where the documents say that it lies there.
    """

    def context() -> Iterator[tuple[str, str, int, str | None]]:
        for id, written, nearby in rows(batches):
            yield from ((id, _region_key(code), 1, None) for code in (nearby or "").split())
            if written and (hint := read_hint(written)).basis > Basis.DOUBTFUL and (region := hint.clue.region):
                weight, stated = (1, None) if hint.is_guess else (_OWN_REGION, region)
                yield id, _region_key(region), weight, stated
                yield id, _region_key(region[:2]), 1, None

    return batched(context(), output)


@cache
def _region_key(code: str) -> str:
    return plain_key(regions()[code].name)


def region_codes() -> pa.Table:
    """Return the `code` of each `key` that names just one region."""
    codes = {key: code for key, code in region_keys().items() if key not in listed("two_regions")}
    return pa.table({"key": list(codes), "code": list(codes.values())})


def entities_called(keys: set[str], output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take entities, and yield those that have one of these keys."""
    for batch in batches:
        named = rows([batch], ["id", "aliases", "label"])
        yield batch.filter(pa.array([not keys.isdisjoint(corrections.entity_keys(*row)) for row in named], pa.bool_()))


def near_names(names: Sequence[str], most: int, output: pa.Schema, batches: Batches) -> Iterator[pa.RecordBatch]:
    """Take (label, aliases). Yield (name, distance, label) for the `most` entities of a batch nearest to each name."""

    def near(batch: pa.RecordBatch) -> Iterator[tuple[str, float, str]]:
        spellings = sorted((label, fold(text)) for label, aliases in rows([batch]) for text in (label, *aliases))
        texts = [text for _, text in spellings]
        for name in names:
            scores: dict[str, float] = {}
            for _, score, at in process.extract(fold(name), texts, scorer=fuzz.ratio, score_cutoff=_NEAR, limit=None):
                scores.setdefault(spellings[at][0], score)
            yield from sorted((name, -score, label) for label, score in scores.items())[:most]

    return batched((row for batch in batches for row in near(batch)), output)
