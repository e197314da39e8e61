"""The `open` extractor: evidence whose relation is the sentence's own phrase."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from factmill.conf.schema import LITERAL_TYPES
from factmill.models.records import Document, Evidence, Span, Status
from factmill.models.text.parsing.simplify import status
from factmill.models.text.parsing.tree import Parser
from factmill.models.text.sentences import split_sentences

from .clauses import Triple, find_triples
from .phrases import Sentence

#: How far each way of finding a subject, and an object, is trusted. They rank records, and are not probabilities.
_TRUST = {
    "main": 1.0,
    "subordinate": 0.96,
    "relative": 0.96,
    "apposition": 0.92,
    "participle": 0.92,
    "adverbial": 0.88,
    "object": 0.95,
    "oblique": 0.96,
    "attribute": 0.94,
    "conjunct": 0.94,
    "clause": 0.92,
    "name": 0.9,
    "further": 0.88,
    "gap": 0.86,
    "adverb": 0.7,
}
#: The same for an end that is a pronoun: one that a name was found for, and one that would be an entity called "it".
_RESOLVED, _UNRESOLVED = 0.98, 0.75
_PERSONAL, _IMPERSONAL = frozenset({"he", "she", "his", "her", "him"}), frozenset({"it", "its"})
_POINTING = frozenset("his her its their my our your this these that those".split())
_ARTICLE = re.compile(r"(?i)(the|an?) (?=\S)")


class End(NamedTuple):
    name: str
    type: str
    trust: float = 1.0


class OpenExtractor:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        return [[each for each in self._evidence(document.text) if each.confidence >= floor] for document in documents]

    def _evidence(self, text: str) -> Iterator[Evidence]:
        spans, discourse = split_sentences(text), _Discourse()
        for (start, end), tree in zip(spans, self._parser.parse([text[slice(*span)] for span in spans]), strict=True):
            sentence, seen = Sentence(text[start:end], tree), set()
            for triple in find_triples(sentence):
                head = discourse.end(sentence, triple.subject, triple.subject_words)
                tail = discourse.end(sentence, triple.object, triple.object_words)
                discourse.note(sentence, triple, head)
                if head.name == tail.name or (fact := (head.name, triple.phrase, tail.name)) in seen:
                    continue
                seen.add(fact)
                first, second = (
                    _moved(sentence.span(words), start) for words in (triple.subject_words, triple.object_words)
                )
                yield Evidence(
                    sentence.text,
                    [(start, end)],
                    triple.phrase,
                    *(head.name, head.type, text[slice(*first)], first),
                    *(tail.name, tail.type, text[slice(*second)], second),
                    round(_TRUST[triple.rules[0]] * _TRUST[triple.rules[1]] * head.trust * tail.trust, 4),
                    _status(sentence, triple),
                )


class _Discourse:
    """What "she", "it", "the album" and a surname stand for, going by the subjects of a document so far."""

    def __init__(self) -> None:
        self._meant: dict[str, End] = {}

    def end(self, sentence: Sentence, index: int, words: range) -> End:
        said = " ".join(sentence.text[slice(*sentence.span(words))].split())
        word, first = said.lower(), sentence.lower(words[0])
        if first in ("the", "this") and index == words[-1] and len(words) <= (2 if sentence.names[index] else 3):
            word = f"the {sentence.lower(index)}"
        if meant := self._meant.get("he" if word in _PERSONAL else "it" if word in _IMPERSONAL else word):
            return meant._replace(trust=_RESOLVED)
        if len(words) == 1 and sentence.tree[index].tag in ("PRON", "DET"):
            return End(said, "Other", _UNRESOLVED)
        for each in (index, *sentence.under(index, "appos")):
            if found := sentence.names[each]:
                name = " ".join(sentence.text[slice(*found[0])].split())
                # "Two of the ships" is not a number.
                if found[1] not in LITERAL_TYPES or (each == index and 2 * len(name) > len(said)):
                    return End(
                        name.removeprefix("the ").removesuffix("'s").removesuffix("’s").strip() or name, found[1]
                    )
        article = _ARTICLE.match(said)
        return End(said[article.end() :] if article else said, "Other", _UNRESOLVED if first in _POINTING else 1.0)

    def note(self, sentence: Sentence, triple: Triple, subject: End) -> None:
        is_name = subject.name[0].isupper() and (
            sentence.names[triple.subject] or sentence.tree[triple.subject].tag == "PROPN"
        )
        if triple.rules[0] != "main" or subject.trust == _UNRESOLVED:
            return
        if subject.type == "Person":
            self._meant["he"] = subject
            self._meant.setdefault(subject.name.rpartition(" ")[2].lower(), subject)
        elif is_name or subject.trust == _RESOLVED:
            self._meant["it"] = subject
            if " of " in subject.name:  # "The Ministry" for "Ministry of Works".
                self._meant[f"the {subject.name.partition(' of ')[0].split()[-1].lower()}"] = subject
        else:
            self._meant.pop("it", None)
        if is_name and triple.rules[1] == "attribute" and sentence.tree[triple.object].tag == "NOUN":
            self._meant[f"the {sentence.lower(triple.object)}"] = subject
            # A name finder takes many a title for a person, and many a person for a firm.
            self._meant.setdefault("he", subject)
            self._meant.setdefault("it", subject)


def _moved(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by


def _status(sentence: Sentence, triple: Triple) -> Status:
    """Judge from the predicate to the object, and by the subject's own words, as in "no study"."""
    predicate, object = (sentence.span(range(at, at + 1)) for at in (triple.predicate, triple.object))
    # What is said or thought is asserted to have been said, whatever it denies.
    found = {status(sentence.tree, predicate, predicate if triple.rules[1] == "clause" else object)}
    if any(sentence.lower(each) in ("no", "neither") for each in sentence.under(triple.subject, "det", "cc:preconj")):
        found.add("negated")
    return "negated" if "negated" in found else "uncertain" if "uncertain" in found else "asserted"
