"""Relations that documents state often and that a knowledge base has no name for."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any, Unpack

from factmill.conf.errors import UsageError
from factmill.conf.flags import ReadFlags, with_flags
from factmill.conf.schema import LITERAL_TYPES, Relation, Schema
from factmill.conf.settings import Settings
from factmill.models.discovery.grouping import Embed, Pair, Pattern, group_patterns, pattern_of
from factmill.models.folder import ModelFolder, find_model
from factmill.models.records import Document
from factmill.models.resolution.name import read_name
from factmill.models.resolution.roles import Role
from factmill.udfs.prediction import predictions
from factmill.udfs.readers import check_inputs

from ..graph.labels import relation_label
from ..inputs.local import local_documents
from ..progress import Progress
from ..runtime import files
from ..runtime.outputs import check_output, write_output
from ..store import Version, open_version
from ..store.queries import read
from ..tables import FACT_KEY
from .naming import GROUPS, MARKS

_LEAST_PAIRS, _MOST_GROUPS, _MOST_STATEMENTS, _PHRASES = 2, 300, 500, 5
#: An end with more words than this is a description, not an entity.
_LONGEST_END = 7
#: Phrases that tell what a thing is, or has, and not how it stands to another.
_EMPTY = frozenset({"is", "has", "had", "have", "became"})


@dataclass(frozen=True)
class Found:
    """One group of phrases."""

    number: int
    #: How many different pairs of entities it joins.
    pairs: int
    phrases: list[str]
    #: The commonest types of head and of tail.
    types: tuple[str, str]
    #: The label of the known relation that it fits, if any, and whether that holds from tail to head.
    fits: str | None
    inverse: bool
    #: One for each pair, the clearest first: `text`, `head`, `head_type`, `phrase`, `tail`, `tail_type`, `document`.
    statements: list[dict[str, str]]


@dataclass(frozen=True)
class Discovery:
    documents: int
    unread: int
    #: Whether documents were left after the last one read.
    cut_short: bool
    to: str
    #: Those that fit no known relation come first.
    groups: list[Found]


def discover(
    spark: files.Spark,
    inputs: str | Path | Sequence[str | Path],
    kb: str | Path | None = None,
    out: str | Path = "discovered",
    *,
    parser: str = "spacy",
    megabytes: float = 10,
    settings: Settings | None = None,
    progress: Progress | None = None,
    **columns: Unpack[ReadFlags],
) -> Discovery:
    """Group the phrases in the first `megabytes` of `inputs`, and write the groups to the folder `out`.

    Without `kb`, what the default model finds in them counts as known. It runs on this machine: `spark` is needed
    only to read a knowledge base on another file system.
    """
    settings, progress = with_flags(settings, columns), progress or Progress(None)
    if not megabytes > 0:
        raise UsageError(f"--megabytes is {megabytes}; give a number above 0.")
    inputs = [str(inputs)] if isinstance(inputs, str | Path) else [*map(str, inputs)]
    check_inputs(inputs)
    path, version = check_output(Path(out, GROUPS), MARKS), open_version(spark, kb) if kb else None
    if not find_spec("transformers"):
        raise UsageError("`discover` needs PyTorch and transformers. Install factmill with its `train` extra.")
    from factmill.models.discovery.meaning import PhraseVectors

    embed = PhraseVectors()
    model, outcomes = find_model(f"open:{parser}"), Counter[str]()
    unread = local_documents(inputs, settings, outcomes, progress)
    documents = _first(unread, megabytes)
    if not documents:
        raise UsageError(f"No document could be read from {', '.join(inputs)}.")
    records, failed = _records(documents, model, settings, progress)
    known = known_facts(version) if version else _default_facts(documents, settings, progress)
    progress.say("Grouping the phrases")
    groups = find_groups(filter(is_relation, records), *known, embed)
    write_output(path, "".join(f"{json.dumps(asdict(group), ensure_ascii=False)}\n" for group in groups))
    unusable = outcomes.total() - outcomes["document"] + failed
    return Discovery(len(documents) - failed, unusable, next(unread, None) is not None, str(path), groups)


def is_relation(record: Mapping[str, Any]) -> bool:
    """Return whether an open record asserts something of two entities."""
    short = all(record[end].count(" ") < _LONGEST_END for end in ("head", "tail"))
    is_about_value = record["head_type"] in LITERAL_TYPES
    is_empty = (pattern := _pattern(record)).words in _EMPTY and pattern.kind != "nationality"
    return short and not is_about_value and not is_empty and record["status"] == "asserted"


def known_facts(version: Version) -> tuple[dict[Pair, set[str]], Schema]:
    """Return a version's relations for each pair of names, and its schema with any that it has besides."""
    entities = read(version, "entities", ["id", "aliases"]).to_pydict()
    keys = {id: set(map(name_key, aliases)) for id, aliases in zip(*entities.values(), strict=True)}
    facts = zip(*read(version, "facts", FACT_KEY).to_pydict().values(), strict=True)
    pairs = ((pair, relation) for head, relation, tail in facts for pair in product(keys[head], keys[tail]))
    return _known(pairs, version.schema)


def _default_facts(
    documents: Sequence[Document], settings: Settings, progress: Progress
) -> tuple[dict[Pair, set[str]], Schema]:
    progress.say("Finding what the default model knows already")
    model = find_model()
    records, _ = _records(documents, model, settings, progress)
    return _known(((pair_of(each), each["relation"]) for each in records if each["status"] == "asserted"), model.schema)


def _known(facts: Iterable[tuple[Pair, str]], schema: Schema) -> tuple[dict[Pair, set[str]], Schema]:
    symmetric = {id for id, relation in schema.items() if relation.symmetric}
    known = defaultdict(set)
    for pair, relation in facts:
        known[pair].add(relation)
        if relation in symmetric:  # It is stored one way round, and a phrase may state it either way.
            known[pair[::-1]].add(relation)
    relations = sorted(set[str]().union(*known.values()))
    return known, {id: Relation(id, relation_label(schema, id)) for id in relations} | schema


def find_groups(
    records: Iterable[Mapping[str, Any]], known: Mapping[Pair, set[str]], schema: Schema, embed: Embed
) -> list[Found]:
    """Group open records. `known` and `schema` are as `known_facts` gives them."""
    said: dict[Pattern, list[Mapping[str, Any]]] = defaultdict(list)
    for record in records:
        said[_pattern(record)].append(record)
    pairs = {pattern: set(map(pair_of, own)) for pattern, own in said.items()}
    groups = [group for group in group_patterns(pairs, known, schema, embed) if len(group.pairs) >= _LEAST_PAIRS]
    found = []
    for number, group in enumerate(sorted(groups[:_MOST_GROUPS], key=lambda group: group.fits is not None), 1):
        own = [record for pattern in group.patterns for record in said[pattern]]
        phrases = Counter(record["relation"] for record in own)
        own.sort(key=lambda record: (-phrases[record["relation"]], -record["confidence"]))
        statements = list({pair_of(record): record for record in reversed(own)}.values())
        statements.sort(key=lambda record: (-phrases[record["relation"]], -record["confidence"], record["sentence"]))
        head, tail = (Counter(record[f"{end}_type"] for record in own).most_common(1)[0][0] for end in ("head", "tail"))
        fits, inverse = (schema[group.fits[0]].label, group.fits[1]) if group.fits else (None, False)
        commonest = [phrase for phrase, _ in phrases.most_common(_PHRASES)]
        examples = list(map(_statement, statements[:_MOST_STATEMENTS]))
        found.append(Found(number, len(group.pairs), commonest, (head, tail), fits, inverse, examples))
    return found


@cache
def name_key(name: str) -> str:
    """Return what the spellings of a name share. A nationality stands for its country."""
    return read_name(name, None, Role(country=True)).key


def pair_of(record: Mapping[str, Any]) -> Pair:
    return name_key(record["head"]), name_key(record["tail"])


def _pattern(record: Mapping[str, Any]) -> Pattern:
    return pattern_of(record["relation"], record["tail"], record["tail_type"])


def _statement(record: Mapping[str, Any]) -> dict[str, str]:
    """Return a record whose sentence stands alone: a name replaces the pronoun that stood for it."""
    text, offset = record["sentence"], record["sentence_spans"][0][0]
    for end in sorted(("head", "tail"), key=lambda end: record[f"{end}_span"], reverse=True):
        if record[end] not in " ".join(text.split()):
            start, stop = (at - offset for at in record[f"{end}_span"])
            possessive = "'s" if record[f"{end}_mention"].lower() in ("his", "its") else ""
            text = f"{text[:start]}{record[end]}{possessive}{text[stop:]}"
    fields = {name: record[name] for name in ("head", "head_type", "tail", "tail_type", "document")}
    return {"text": " ".join(text.split()), "phrase": record["relation"], **fields}


def _first(documents: Iterator[Document], megabytes: float) -> list[Document]:
    taken, size = [], 0
    while size < megabytes * 1e6 and (document := next(documents, None)):
        taken.append(document)
        size += len(document.text)
    return taken


def _records(
    documents: Sequence[Document], model: ModelFolder, settings: Settings, progress: Progress
) -> tuple[list[dict[str, Any]], int]:
    """Return a model's evidence records, and the number of documents that it failed on."""
    records: list[dict[str, Any]] = []
    done, size, failed = 0, 0, 0
    with progress.counting(len(documents), sum(len(each.text) for each in documents), lambda: (done, size)):
        for document, found, problem in predictions(documents, model.path, settings):
            if problem:
                progress.say(f"rejected: {document.id}: {problem}")
            records += found
            done, size, failed = done + 1, size + len(document.text), failed + bool(problem)
    return records, failed
