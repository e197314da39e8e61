"""Triples from the clauses and appositions of one sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from .phrases import Sentence

_RELATIVES = frozenset({"who", "whom", "which", "that"})
_NEGATIONS = frozenset({"not", "n't", "n’t", "never"})
#: In "was born in Leeds and lived in York", these do not share the "was".
_INTRANSITIVE = frozenset("become come die go graduate grow live move play remain return serve study work".split())
#: What "won't" and "can't" leave of their verbs.
_CLIPPED = {"wo": "will", "ca": "can"}
#: The longest object, in words, that goes into a phrase such as "won a medal at".
_SHORT = 6


class Triple(NamedTuple):
    #: The head word of each argument, and the words that it covers.
    subject: int
    subject_words: range
    phrase: str
    object: int
    object_words: range
    #: The word that bears any negation or hedge.
    predicate: int
    #: How the subject was found, and how the object.
    rules: tuple[str, str]


def find_triples(sentence: Sentence) -> Iterator[Triple]:
    for index in range(len(sentence.tree)):
        role = sentence.role(index)
        if role == "appos":
            yield from _apposition(sentence, index)
        elif sentence.is_clause(index) and role not in ("aux", "cop", "amod", "case", "compound", "xcomp"):
            subject, rule = _subject(sentence, index)
            if subject is not None:
                yield from _combined(
                    sentence, subject, index, rule, _predicates(sentence, index, _opening(sentence, index))
                )


Completion = tuple[str, int, range, str]


def _combined(
    sentence: Sentence, subject: int, predicate: int, rule: str, ends: Iterator[Completion]
) -> Iterator[Triple]:
    subjects = [subject] if sentence.under(subject, "cop") else sentence.conjuncts(subject)
    for phrase, object, words, object_rule in ends:
        for each in subjects:
            own = sentence.clause(each) if sentence.role(each) == "csubj" else sentence.extent(each)
            if own.start < predicate < own.stop:  # The clause is part of its own subject's phrase.
                own = sentence.extent(each, bare=True)
            if not set(own) & set(words):
                yield Triple(
                    each,
                    own,
                    " ".join(_CLIPPED.get(word, word) for word in phrase.split()),
                    object,
                    words,
                    predicate,
                    (rule, object_rule),
                )


def _subject(sentence: Sentence, verb: int) -> tuple[int | None, str]:
    """Return a clause's subject, which may be another clause's, and the rule that found it."""
    role, governor = sentence.role(verb), sentence.tree[verb].head
    own = sentence.under(verb, "nsubj", "csubj")
    if own and sentence.lower(own[-1]) not in _RELATIVES:
        return own[-1], "main" if role in ("root", "conj") else "subordinate"
    if role in ("acl", "advcl") and any(sentence.lower(each) != "that" for each in sentence.under(verb, "mark")):
        return None, ""  # "A plan to sell", "instead of selling": nothing says that anyone did.
    if role == "acl":
        return _described(sentence, governor), "relative" if own else "participle"
    if own:
        return (own[-1], "main") if role == "root" else (None, "")
    if role in ("conj", "advcl", "xcomp") and governor >= 0 and sentence.is_clause(governor):
        subject, rule = _subject(sentence, governor)
        return subject, "adverbial" if role == "advcl" else rule
    return None, ""


def _described(sentence: Sentence, noun: int) -> int:
    """Return what a noun describes: in "Ada is a chemist born in Leeds", it is Ada who was born there."""
    if not sentence.names[noun]:
        if sentence.under(noun, "cop") and sentence.role(noun) != "acl":
            subject, _ = _subject(sentence, noun)
            return noun if subject is None else subject
        if sentence.role(noun) == "appos":
            return sentence.tree[noun].head
    return noun


def _opening(sentence: Sentence, verb: int) -> str:
    """Return the auxiliaries that a verb leaves unsaid: a first conjunct's, or "is" for a participle."""
    word = sentence.tree[verb]
    if sentence.under(verb, "aux", "cop", "nsubj", "mark") or (word.text == word.lemma and word.relation != "conj"):
        return ""
    if word.relation == "conj":
        is_active = word.lemma in _INTRANSITIVE or sentence.under(verb, "obj")
        differs = is_active and sentence.under(word.head, "aux:pass")
        return "" if differs else sentence.spelled(_auxiliaries(sentence, word.head))
    return "is" if word.relation in ("acl", "advcl") else ""


def _auxiliaries(sentence: Sentence, verb: int) -> list[int]:
    return [each for each in sentence.under(verb, "aux") if sentence.tree[each].lemma != "do"]


def _predicates(sentence: Sentence, verb: int, opening: str) -> Iterator[Completion]:
    """Yield each phrase and object of a clause. `opening` comes before the verb's own words."""
    under = sentence.under
    if copulas := under(verb, "cop"):
        start = f"{opening} {sentence.spelled(_auxiliaries(sentence, verb) + copulas)}"
        for each in sentence.conjuncts(verb):
            yield from _attribute(sentence, each, f"{start} {sentence.spelled(sentence.preposition(each))}")
        return
    adverbs = [each for each in under(verb, "advmod") if abs(each - verb) == 1 and _is_manner(sentence, each)]
    start = (
        f"{opening} {sentence.spelled([*_auxiliaries(sentence, verb), *adverbs, verb, *under(verb, 'compound:prt')])}"
    )
    objects = [each for each in under(verb, "obj") if sentence.lower(each) not in _RELATIVES or each > verb]
    obliques = [each for each in under(verb, "obl") if sentence.lower(each) not in _RELATIVES]
    obliques.sort(key=lambda each: each < verb)
    complements = under(verb, "xcomp")
    inner = [sentence.extent(each) for each in under(verb, "iobj") + objects[:1]]
    if sentence.tree[verb].relation == "acl:relcl" and not objects and _gap_is_object(sentence, verb):
        noun = sentence.tree[verb].head
        yield start, noun, sentence.extent(noun, bare=True), "gap"
    found = bool(objects)
    for object in objects:
        for each in sentence.conjuncts(object):
            yield start, each, sentence.extent(each), "object" if each == object else "conjunct"
            yield from _through(sentence, each, start)
    middle = " ".join(sentence.spelled(list(words)) for words in inner)
    if sum(map(len, inner)) > _SHORT:
        middle = sentence.spelled(list(sentence.extent(objects[0], bare=True))) if objects else ""
    for complement in complements:
        for each in [complement, *under(complement, "conj")]:
            if sentence.is_clause(each):
                link = sentence.spelled(under(complement, "mark"))
                rest = list(_predicates(sentence, each, f"{start} {middle} {link}"))
                yield from rest or [(f"{start} {middle}", each, sentence.clause(each), "clause")]
            else:
                yield f"{start} {middle}", each, sentence.extent(each), "further" if found else "object"
            found = True
    for clause in under(verb, "ccomp"):
        if sentence.clause(clause).start > verb or not (found or under(verb, "aux:pass")):
            yield f"{start} {middle}", clause, sentence.clause(clause), "clause"
            found = True
    for oblique in obliques:
        for each in sentence.conjuncts(oblique):
            phrase = f"{start} {middle} {sentence.spelled(sentence.preposition(each)).lower()}"
            rule = "conjunct" if each != oblique else "further" if found else "oblique"
            yield phrase, each, sentence.extent(each), rule
        found = True
    if not found:
        for each in under(verb, "advcl", "advmod"):
            if each > verb and each not in adverbs and sentence.lower(each) not in _NEGATIONS:
                yield start, each, sentence.clause(each), "adverb"


def _gap_is_object(sentence: Sentence, verb: int) -> bool:
    own = sentence.under(verb, "nsubj")
    return (
        bool(own)
        and sentence.lower(own[-1]) not in _RELATIVES
        and not sentence.under(verb, "advmod", "obl", "xcomp", "ccomp")
    )


def _is_manner(sentence: Sentence, adverb: int) -> bool:
    return sentence.lower(adverb).endswith("ly")


def _attribute(sentence: Sentence, noun: int, start: str) -> Iterator[Completion]:
    """Yield what follows "is": whole, and as a phrase that ends at a name, as "is a town in" does."""
    yield start, noun, sentence.extent(noun), "attribute"
    yield from _through(sentence, noun, start)
    for adjective in sentence.under(noun, "amod"):
        if (name := sentence.names[adjective]) and name[1] == "Other" and not sentence.names[noun]:
            yield start, adjective, sentence.extent(adjective), "name"  # A nationality.
    for owner in sentence.under(noun, "nmod:poss"):
        if not sentence.names[noun] and (sentence.names[owner] or sentence.tree[owner].tag == "PRON"):
            yield f"{start} the {sentence.lower(noun)} of", owner, sentence.extent(owner), "name"


def _through(sentence: Sentence, noun: int, start: str) -> Iterator[Completion]:
    """Yield the names that prepositions join to a common noun."""
    if sentence.names[noun]:
        return
    middle = sentence.spelled(list(sentence.extent(noun, bare=True)))
    for modifier in sentence.under(noun, "nmod", "obl"):
        for each in sentence.conjuncts(modifier):
            if each > noun and _holds_name(sentence, each) and (words := sentence.preposition(each)):
                yield f"{start} {middle} {sentence.spelled(words)}", each, sentence.extent(each), "name"


def _holds_name(sentence: Sentence, noun: int) -> bool:
    return any(sentence.names[each] for each in (noun, *sentence.under(noun, "appos")))


def _apposition(sentence: Sentence, index: int) -> Iterator[Triple]:
    """Both "Ada, a chemist" and "the chemist Ada" say what Ada is, and "Leeds, England" says where Leeds is."""
    first = sentence.tree[index].head
    if first < 0:
        return
    kinds = [name[1] if (name := sentence.names[each]) else None for each in (first, index)]
    if all(kinds) and sentence.lower(sentence.extent(index).start - 1) != "(":
        if kinds[1] != "Place":
            return  # Two names with a comma between them are a list.
        yield from _combined(
            sentence, first, index, "apposition", iter([("is in", index, sentence.extent(index), "name")])
        )
        return
    named, noun = (index, first) if kinds[1] and not kinds[0] else (first, index)
    if sentence.tree[noun].tag in ("NOUN", "PROPN") and "Date" not in kinds:
        ends = (
            (phrase, each, sentence.extent(each, bare=True) if named in words else words, rule)
            for phrase, each, words, rule in _attribute(sentence, noun, "is")
        )
        yield from _combined(sentence, named, index, "apposition", ends)
