"""Finds what may stand at a relation's ends: names that a model knows, and terms of the user's own types."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from factmill.conf.schema import COMMON_TYPES, LITERAL_TYPES, TYPES

from ..extractors.bag.matching import FUNCTION_WORDS
from ..records import Span
from ..resolution.lexicon import standard_type
from ..training.examples import Example, Mention, longest_first, without_overlaps
from .labels import Passage
from .wanted import Wanted

if TYPE_CHECKING:
    from .networks import Finder

#: The default model finds these well enough in any kind of text.
_KNOWN_TYPES = ("Person", "Organization", "Place", "Date", "Number", "Money")
_TYPE_WORDS = {"Work": "book, film or song", "Title": "job", "Kind": "kind of thing", "Other": "thing"}
_LONGEST_TERM = 6
_WORD = re.compile(r"\w+")
_NUMERAL = re.compile(r"(?<![\w.,-])\d+(?:[.,]\d+)*(?![\w-])")
_SEPARATOR = re.compile(r"[;()]|,\s|\s(?:and|or)\s")
#: What is no part of a term: marks, an article, and a modifier such as "state-owned", which may hold another term.
_AROUND = re.compile(r"^\W*(?:(?:an?|the|and|or)\s+)*(?:.*-\w+ed\b\s*)?|\W*$", re.IGNORECASE)
#: The chances from which a first answer counts, and one given after the first was blanked out.
_LIKELY, _LIKELY_FURTHER = 0.35, 0.6
#: Each answer is a vote, as great as its chance. A term needs this much for each passage that holds it.
_LEAST_SHARE = 0.2
#: A term with these votes is not asked about again.
_SETTLED = 2.0
#: A term stands at a second end only if its share there is at least this part of its best.
_SECOND_END = 0.7
#: How much better a later word for an end must fit a term than the first. The words are often nearly the same.
_BETTER_TYPE = 0.5


class End(NamedTuple):
    """One end of a relation."""

    types: tuple[str, ...]
    #: What to ask of a passage to find it, or "" where the names that a model finds will do.
    question: str

    @property
    def asked_types(self) -> list[str]:
        return [type for type in self.types if type not in _KNOWN_TYPES]


def ends_of(relation: Wanted) -> tuple[End, End]:
    def end(types: tuple[str, ...], untyped: str) -> End:
        words = " or ".join(map(_in_words, End(types, "").asked_types))
        return End(types, f"Which {words} is named in the text?" if words else "" if types else untyped)

    phrase = relation.phrases[0]
    return end(relation.head, f"Who or what {phrase} something?"), end(relation.tail, f"Something {phrase} what?")


def _in_words(type: str) -> str:
    return _TYPE_WORDS.get(type, type.lower()) if type in TYPES else type


@dataclass
class Thing:
    """An entity of one passage."""

    spans: list[Span]
    names: tuple[str, ...]
    #: The type that it has whether or not it is in a fact: one of the schema's, if it has one.
    type: str | None = None
    #: The ends that it may stand at, with its type there.
    roles: dict[End, str | None] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return max(self.names, key=len)


class Lexicon:
    """The terms that answer each end's question. One answer may be wrong or miss a term, so all passages vote."""

    def __init__(self, finder: "Finder", wanted: Sequence[Wanted]) -> None:
        self._finder = finder
        self._ends = list(dict.fromkeys(end for relation in wanted for end in ends_of(relation)))
        self._votes: dict[End, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._seen: dict[End, Counter[str]] = defaultdict(Counter)
        self._types: dict[tuple[End, str], str] = {}
        self._asked: set[tuple[str, End]] = set()
        #: The user's examples outvote the finder.
        self._given = {
            (end, _key(name))
            for relation in wanted
            for example in relation.examples
            for end, name in zip(ends_of(relation), (example.head, example.tail), strict=True)
            if end.question
        }

    def learn(self, passages: Sequence[Passage]) -> None:
        """Ask each passage for its relation's ends. An answer seldom lists all, so ask again with it blanked out."""
        asks = dict.fromkeys((text, end) for text, about in passages for end in ends_of(about) if end.question)
        shown = {
            (text, end): self._blanked(text, end, _SETTLED) for text, end in asks if (text, end) not in self._asked
        }
        self._asked.update(shown)
        for (_, end), text in shown.items():
            self._seen[end].update({key for key, _ in _runs(text)})
        self._ask({(text, end): self._blanked(text, end, 0) for text, end in self._ask(shown)})
        self._choose_types()

    def _ask(self, shown: dict[tuple[str, End], str]) -> list[tuple[str, End]]:
        """Count the answers to each passage's question, of which a text is `shown`. Return those that had any."""
        answers = self._finder.answers([(text, end.question) for (_, end), text in shown.items()])
        answered = []
        for ((passage, end), text), (answer, chance) in zip(shown.items(), answers, strict=True):
            if chance >= (_LIKELY if text == passage else _LIKELY_FURTHER) and (terms := _terms(answer, text, end)):
                for term in terms:
                    self._votes[end][term] += chance
                answered.append((passage, end))
        return answered

    def things(self, read: Example) -> list[Thing]:
        """Return the entities of a passage that a model has `read`, with the lexicon's terms in place of its own."""
        text, names = read.text, [mention for mention in read.mentions if not mention.anaphor]
        proper = [m for m in names if text[m.start : m.end].istitle() and m.types[0] not in COMMON_TYPES]
        matches = (Mention(*span, -1) for key, span in _runs(text) if self._ends_of(key))
        terms = [term for term in matches if not _is_inside(term, proper)]
        by_span = {mention[:2]: mention for mention in names}
        groups: dict[object, list[Mention]] = {}
        for mention in without_overlaps([*longest_first(terms), *names]):
            key = mention.entity if mention.entity >= 0 else _key(text[mention.start : mention.end])
            groups.setdefault(key, []).append(by_span.get(mention[:2], mention))
        things = [self._thing(text, mentions, key if isinstance(key, str) else "") for key, mentions in groups.items()]
        return things + list(self._numerals(text, names, terms))

    def _thing(self, text: str, mentions: list[Mention], term: str) -> Thing:
        names = tuple(dict.fromkeys(text[mention.start : mention.end] for mention in mentions))
        thing = Thing([mention[:2] for mention in mentions], names)
        known = next((mention.types[0] for mention in mentions if mention.types), None)
        learnt = next((mention.own_type for mention in mentions if mention.own_type), None)
        answering = self._ends_of(term)
        thing.roles = {end: self._types.get((end, term)) for end in answering}
        thing.type = next(filter(None, thing.roles.values()), learnt)
        for end in (end for end in self._ends if end not in answering):
            # What a model calls an Organization may be the user's "company".
            fitting = [type for type in end.types if type == thing.type or (known and standard_type(type) == known)]
            if fitting or not (end.types or known in LITERAL_TYPES):
                thing.roles[end] = next(iter(fitting), None)
        return thing

    def _numerals(self, text: str, names: list[Mention], terms: list[Mention]) -> Iterator[Thing]:
        """Yield the numbers that a model passed over, or took for part of a quantity."""
        ends = [end for end in self._ends if "Number" in end.types]
        taken = [*terms, *(name for name in names if name.types[0] not in ("Quantity", "Money"))]
        for match in _NUMERAL.finditer(text) if ends else ():
            if not any(each.start <= match.start() < each.end for each in taken):
                yield Thing([match.span()], (match[0],), None, dict.fromkeys(ends, "Number"))

    def _share(self, end: End, key: str) -> float:
        return 1.0 if (end, key) in self._given else self._votes[end].get(key, 0) / max(self._seen[end][key], 1)

    def _ends_of(self, key: str) -> list[End]:
        """Return the ends at which these words are a term, the likeliest first."""
        shares = {end: self._share(end, key) for end in self._ends if end.question}
        least = max(_LEAST_SHARE, _SECOND_END * max(shares.values(), default=0))
        return sorted((end for end in shares if shares[end] >= least), key=lambda end: -shares[end])

    def _blanked(self, text: str, end: End, least_votes: float) -> str:
        voted = ((key, span) for key, span in _runs(text) if self._votes[end].get(key, 0) > least_votes)
        terms = [Mention(*span, -1) for key, span in voted if self._share(end, key) >= _LEAST_SHARE]
        for mention in reversed(without_overlaps(longest_first(terms))):
            text = f"{text[: mention.start]}it{text[mention.end :]}"
        return text

    def _choose_types(self) -> None:
        """Decide, once for each term, which of its end's words it is."""
        terms = [*self._given, *((end, key) for end, keys in self._votes.items() for key in keys)]
        for end, key in (term for term in terms if len(term[0].asked_types) == 1):
            self._types[end, key] = end.asked_types[0]
        options = [(end, key, type) for end, key in terms if (end, key) not in self._types for type in end.asked_types]
        fits = self._finder.agrees([f'Is "{key}" the name of a {_in_words(type)}?' for _, key, type in options])
        scores = [
            fit + _BETTER_TYPE * (type == end.asked_types[0]) for (end, _, type), fit in zip(options, fits, strict=True)
        ]
        for _, (end, key, type) in sorted(zip(scores, options, strict=True)):
            self._types[end, key] = type


def _terms(answer: str, text: str, end: End) -> set[str]:
    """Return the keys of an answer's items that stand in the text, unless they only repeat the question."""
    keys = {key.lower(): key for key, _ in _runs(text)}
    repeats = {f"{_in_words(type).lower()}{plural}" for type in end.types for plural in ("", "s")}
    # A name may hold a separator, as "Marks and Spencer" does.
    is_one_name = answer.replace(" and ", " ").istitle() and "," not in answer
    items = (_AROUND.sub("", item).lower() for item in ([answer] if is_one_name else _SEPARATOR.split(answer)))
    return {keys[item] for item in items if item in keys and item not in repeats}


def _runs(text: str) -> Iterator[tuple[str, Span]]:
    """Yield the key and the span of each run of words that could be a term."""
    words = [match.span() for match in _WORD.finditer(text)]
    for first, (start, _) in enumerate(words):
        for _, end in words[first : first + _LONGEST_TERM]:
            if len(key := _key(text[start:end])) > 1 and key not in FUNCTION_WORDS:
                yield key, (start, end)


def _key(term: str) -> str:
    """Capitals matter only in a short acronym: "NO" is not "no"."""
    return term if term.isupper() and len(term) <= 4 else term.lower()


def _is_inside(term: Mention, names: Iterable[Mention]) -> bool:
    return any(name.start <= term.start and term.end <= name.end and name[:2] != term[:2] for name in names)
