"""The record formats that `train` and `evaluate` read."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any

from ...conf.errors import UsageError
from ...conf.schema import TYPES
from ..records import STATUSES
from .examples import Example, Fact, Mention, longest_first, occurrences, without_overlaps
from .tokens import Detokenized

Record = dict[str, Any]

_DOCRED_TYPES = {
    "PER": ("Person",),
    "ORG": ("Organization", "Building"),
    "LOC": ("Place", "Building"),
    "TIME": ("Date",),
    "NUM": ("Number", "Quantity"),
    "MISC": ("Building", "Event", "Product", "Work", "Other"),
}
#: CEO is left out: Wikidata's property for it is not among the default relations.
_KNOWLEDGENET = {
    "CHILD_OF": "P22|P25",
    "DATE_FOUNDED": "P571",
    "DATE_OF_BIRTH": "P569",
    "DATE_OF_DEATH": "P570",
    "EDUCATED_AT": "P69",
    "EMPLOYEE_OR_MEMBER_OF": "P108|P463|P54|P241",
    "FOUNDED_BY": "P112",
    "HEADQUARTERS": "P159",
    "NATIONALITY": "P27",
    "PLACE_OF_BIRTH": "P19",
    "PLACE_OF_RESIDENCE": "P551",
    "POLITICAL_AFFILIATION": "P102",
    "SPOUSE": "P26",
    "SUBSIDIARY_OF": "P749",
}
PRONOUNS = frozenset("he him his himself she her hers herself it its itself they them their".split())
_NOT_NAMES = PRONOUNS | set("i me my myself we us our you your who whom whose which that where there this".split())


def from_native(record: Record) -> Example:
    """`text` and `facts` by name, with optional `entities` that give further names and a type."""
    text, numbers = record["text"], dict[str, int]()
    entities = [([*entity["names"]], entity.get("type")) for entity in record.get("entities") or ()]
    for number, (names, kind) in enumerate(entities):
        numbers |= dict.fromkeys(names, number)
        if kind not in (None, *TYPES):
            raise ValueError(f"the type {kind!r} is not one of {', '.join(TYPES)}")
    facts = []
    for fact in record["facts"]:
        for name in (fact["head"], fact["tail"]):
            if name not in numbers:
                numbers[name] = len(entities)
                entities.append(([name], None))
        if (status := fact.get("status") or "asserted") not in STATUSES:
            raise ValueError(f"the status {status!r} is not one of {', '.join(STATUSES)}")
        facts.append(Fact(numbers[fact["head"]], str(fact["relation"]), numbers[fact["tail"]], status))
    mentions = [
        Mention(*span, number, (kind,) if kind else ())
        for number, (names, kind) in enumerate(entities)
        for name in names
        for span in occurrences(name, text)
    ]
    complete = frozenset({"names", "links", "holds", "stated"})
    return Example(text, without_overlaps(longest_first(mentions)), tuple(facts), complete)  # type: ignore[arg-type]


def from_docred(record: Record) -> Example:
    words = Detokenized([token for sentence in record["sents"] for token in sentence])
    starts = [0, *accumulate(map(len, record["sents"]))]
    mentions = [
        Mention(
            *words.span(*(starts[m["sent_id"]] + at for at in m["pos"])), entity, _DOCRED_TYPES.get(m.get("type"), ())
        )
        for entity, group in enumerate(record["vertexSet"])
        for m in group
    ]
    facts = tuple(Fact(label["h"], label["r"], label["t"]) for label in record.get("labels", ()))
    complete = frozenset({"names", "links", *(("holds", "stated") if "labels" in record else ())})
    kept = without_overlaps(longest_first(mentions))
    return Example(words.text, kept, facts, complete, title=record.get("title", ""))  # type: ignore[arg-type]


def from_knowledgenet(record: Record) -> Example:
    """Only the properties that map onto the default relations, and only facts between two names."""
    text, numbers = record["text"], dict[str, int]()
    mentions, facts = [], set()
    for fact in record["facts"]:
        names = [text[start:end] for start, end in (fact["h"], fact["t"])]
        if fact["r"] in _KNOWLEDGENET and not any(
            name.islower() or name.lower() in _NOT_NAMES - {"us"} for name in names
        ):
            head, tail = (numbers.setdefault(name, len(numbers)) for name in names)
            mentions += [Mention(*fact["h"], head), Mention(*fact["t"], tail)]  # type: ignore[call-arg]
            facts.add(Fact(head, _KNOWLEDGENET[fact["r"]], tail))
    relations = tuple(_KNOWLEDGENET[name] for name in record["annotated_for"] if name in _KNOWLEDGENET)
    kept = without_overlaps(longest_first(mentions))
    return Example(text, kept, tuple(sorted(facts)), frozenset({"holds", "stated"}), relations)


#: Each format by a field that only its records have. The first match wins.
_FORMATS: dict[str, Callable[[Record], Example]] = {
    "vertexSet": from_docred,
    "annotated_for": from_knowledgenet,
    "facts": from_native,
}


def read_examples(records: Iterable[Record], name: str) -> list[Example]:
    """Convert the records of the file called `name`."""
    examples = []
    for number, record in enumerate(records, 1):
        convert = next((convert for field, convert in _FORMATS.items() if field in record), None)
        if convert is None:
            raise UsageError(
                f"{name}, record {number}: it has the fields {', '.join(record)}; give `text` and `facts`."
            )
        try:
            examples.append(convert(record))
        except KeyError as error:
            raise UsageError(f"{name}, record {number}: the field {error} is missing.") from error
        except (TypeError, ValueError, IndexError, AttributeError) as error:
            raise UsageError(f"{name}, record {number}: {error}. See docs/training.md for the format.") from error
    if not examples:
        raise UsageError(f"{name} holds no examples. See docs/training.md for the format.")
    return examples
