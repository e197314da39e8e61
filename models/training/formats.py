"""The record formats that `train` and `evaluate` read."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.schema import TYPES, spelled_type

from ..extractors.bag.labelled import from_bag, from_passage
from ..records import STATUSES
from .examples import Example, Fact, Layer, Mention, longest_first, occurrences, without_overlaps
from .tokens import Detokenized

Record = dict[str, Any]

_DOCRED_TYPES = {
    "PER": ("Person",),
    "ORG": ("Organization",),
    "LOC": ("Place",),
    "TIME": ("Date",),
    "NUM": ("Number", "Quantity", "Money"),
    "MISC": ("Event", "Product", "Work", "Other", "Award", "Kind"),
}
#: DocRED files buildings under three types. If all three allowed Building, a model would call everything that.
BUILDING = re.compile(
    r"\b(Abbey|Airfield|Airport|Arena|Basilica|Bridge|Building|Castle|Cathedral|Cent(er|re)|Chapel|Church|Dam|Fort|Hall"
    r"|Hospital|Hotel|House$|Library|Mall|Monastery|Mosque|Museum|Palace|Stadium|Station|Temple|Theat(er|re)|Tower)\b",
    re.IGNORECASE,
)
_KNOWLEDGENET = {
    "CEO": "P169",
    "CHILD_OF": "^P40|P22|P25",
    "DATE_FOUNDED": "P571",
    "DATE_OF_BIRTH": "P569",
    "DATE_OF_DEATH": "P570",
    "EDUCATED_AT": "P69",
    "EMPLOYEE_OR_MEMBER_OF": "P108|P463|P54|P241|^P169|^P488|^P3320|^P286",
    "FOUNDED_BY": "P112",
    "HEADQUARTERS": "P159",
    "NATIONALITY": "P27",
    "PLACE_OF_BIRTH": "P19",
    "PLACE_OF_RESIDENCE": "P551",
    "POLITICAL_AFFILIATION": "P102",
    "SPOUSE": "P26",
    "SUBSIDIARY_OF": "P127|P749",
}
PRONOUNS = frozenset("he him his himself she her hers herself it its itself they them their".split())
_NOT_NAMES = PRONOUNS | set("i me my myself we us our you your who whom whose which that where there this".split())
_NO_RELATION = frozenset({"", "na", "none", "no_relation", "other"})
_DIRECTED = re.compile(r"(.+)\(e([12]), ?e[12]\)")
_SEMEVAL = re.compile(r'^\d+\t"(.*)"[ \t]*\r?\n(.*)', re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_MARKER = re.compile(r"</?e[12]>")


def from_native(record: Record) -> Example:
    """`text` and `facts` by name, with optional `entities` that give further names and a type."""
    text, numbers = _text(record["text"], "text"), dict[str, int]()
    entities = [
        ([_text(name, "a name") for name in _list(entity["names"], "names")], _type(entity.get("type")))
        for entity in _list(record.get("entities"), "entities", dict)
    ]
    for number, (names, _) in enumerate(entities):
        numbers |= dict.fromkeys(names, number)
    facts = []
    for fact in _list(record["facts"], "facts", dict):
        head, relation, tail = (_text(fact[field], field).strip() for field in ("head", "relation", "tail"))
        if "|" in relation:
            raise ValueError(f"the relation {relation!r} holds a |; give each relation a fact of its own")
        for name in (head, tail):
            if name not in numbers:
                numbers[name] = len(entities)
                entities.append(([name], ""))
        if (status := fact.get("status") or "asserted") not in STATUSES:
            raise ValueError(f"the status {status!r} is not one of {', '.join(STATUSES)}")
        chance = 1.0 if fact.get("confidence") is None else fact["confidence"]
        if type(chance) not in (int, float) or not 0 <= chance <= 1:
            raise ValueError(f"the confidence is {chance!r:.60}; give a number from 0 to 1")
        facts.append(Fact(numbers[head], relation, numbers[tail], status, chance, chance))
    mentions = [
        Mention(*span, number, (kind,)) if kind in TYPES else Mention(*span, number, own_type=kind)
        for number, (names, kind) in enumerate(entities)
        for name in names
        for span in occurrences(name, text)
    ]
    kept, listed = without_overlaps(longest_first(mentions)), tuple(tuple(names) for names, _ in entities)
    return Example(text, kept, tuple(dict.fromkeys(facts)), frozenset({"links", "holds", "stated"}), listed=listed)


def from_casrel(record: Record) -> Example:
    triples = _list(record["triple_list"], "triple_list", list)
    facts = [{"head": head, "relation": relation, "tail": tail} for head, relation, tail in triples]
    return from_native({"text": record["text"], "facts": facts})


def from_opennre(record: Record) -> Example:
    """One labelled pair. `pos` counts tokens beside `token`, and characters beside `text`."""
    ends = record["h"], record["t"]
    if "text" in record:
        text, spans = _text(record["text"], "text"), [tuple(end["pos"]) for end in ends]
    else:
        words = Detokenized(record["token"])
        text, spans = words.text, [words.span(*end["pos"]) for end in ends]
    mentions = []
    for entity, (end, (start, stop)) in enumerate(zip(ends, spans, strict=True)):
        if not 0 <= start < stop <= len(text):
            raise ValueError(f"the position {end['pos']} is not in the text")
        kind = end.get("type")
        mentions.append(Mention(start, stop, entity, (kind,) if kind in TYPES else _DOCRED_TYPES.get(kind, ())))
    facts = []
    for label in record["relation"] if isinstance(record["relation"], list) else [record["relation"]]:
        if directed := _DIRECTED.fullmatch(label):
            head = int(directed[2]) - 1
            facts.append(Fact(head, directed[1], 1 - head))
        elif label.casefold() not in _NO_RELATION:
            facts.append(Fact(0, label, 1))
    names = [text[start:stop] for start, stop in spans]
    first, second = (str(end.get("id") or end.get("name") or name) for end, name in zip(ends, names, strict=True))
    complete: frozenset[Layer] = frozenset({"links", "holds", "stated"})
    listed = tuple((name,) for name in names)
    kept = without_overlaps(longest_first(mentions))
    return Example(text, kept, tuple(facts), complete, listed=listed, pair=(first, second), record=record)


def semeval_records(text: str) -> Iterator[Record]:
    """Yield the sentences of a SemEval-2010 Task 8 file as OpenNRE records."""
    for marked, label in _SEMEVAL.findall(text):
        places = {marker[0]: len(_MARKER.sub("", marked[: marker.start()])) for marker in _MARKER.finditer(marked)}
        ends = {
            end: {"pos": [places.get(f"<{tag}>", 0), places.get(f"</{tag}>", 0)]}
            for end, tag in (("h", "e1"), ("t", "e2"))
        }
        yield {"text": _MARKER.sub("", marked), **ends, "relation": label.strip()}


def _text(value: Any, what: str) -> str:
    """A year or a count may have been saved as a number."""
    if type(value) not in (str, int, float) or not str(value).strip():
        raise ValueError(f"{what} is {value!r:.60}; give text")
    if _SURROGATE.search(str(value)):
        raise ValueError(f"{what} holds half of a surrogate pair, which is no character")
    return str(value)


def _type(value: Any) -> str:
    return "" if value is None else spelled_type(_text(value, "a type"))


def _list(value: Any, what: str, kind: type = object) -> list:
    if value is not None and not (isinstance(value, list) and all(isinstance(item, kind) for item in value)):
        raise ValueError(f"{what} is {value!r:.60}; give a list{' of objects' if kind is dict else ''}")
    return value or []


def from_docred(record: Record) -> Example:
    words = Detokenized([token for sentence in record["sents"] for token in sentence])
    starts = [0, *accumulate(map(len, record["sents"]))]
    mentions = [
        Mention(*words.span(*(starts[m["sent_id"]] + at for at in m["pos"])), entity, _docred_types(m))
        for entity, group in enumerate(record["vertexSet"])
        for m in group
    ]
    facts = tuple(Fact(label["h"], label["r"], label["t"]) for label in record.get("labels", ()))
    complete = frozenset({"names", "links", *(("holds", "stated") if "labels" in record else ())})
    kept = without_overlaps(longest_first(mentions))
    return Example(words.text, kept, facts, complete, title=record.get("title", ""))  # type: ignore[arg-type]


def _docred_types(mention: Record) -> tuple[str, ...]:
    types = _DOCRED_TYPES.get(mention.get("type", ""), ())
    is_thing = mention.get("type") in ("ORG", "LOC", "MISC")
    return (*types, "Building") if is_thing and BUILDING.search(mention.get("name", "")) else types


def from_knowledgenet(record: Record) -> Example:
    """Only the facts between two names."""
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
    "triple_list": from_casrel,
    "h": from_opennre,
    "known_facts": from_passage,
    "sentences": from_bag,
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
