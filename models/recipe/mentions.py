"""From a passage's labels, which list spellings, to an example with every mention in its place.

Labels name only the entities that take part in a fact. The other names and anaphors come from a trained model.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from factmill.conf.schema import COMMON_TYPES, FINER_TYPES, stated_schema

from ..training.examples import Example, Mention, longest_first, occurrences, with_inverses, without_overlaps
from .markup import Passage

#: A label gives one form of a pronoun for all of them.
_PRONOUNS = ("he him his", "she her", "it its", "they them their", "we our", "I me my")
_FORMS = {form.lower(): forms.split() for forms in _PRONOUNS for form in forms.split()}
#: What a model that knows only the basic types may mean by one.
_MEANT = {"Event": ("Award",), "Work": ("Award",)} | {
    basic: tuple(finer for finer in FINER_TYPES if FINER_TYPES[finer] == basic) for basic in FINER_TYPES.values()
}
#: The most characters between a title or a kind and the name that it belongs to.
_BESIDE = 2


def to_example(passage: Passage, found: Sequence[Mention]) -> Example:
    """Join the labels with the mentions that a model `found` in the passage."""
    names = without_overlaps(longest_first(_names(passage)))
    nouns, anaphors = list(_nouns(passage)), longest_first(_anaphors(passage))
    # In "the retailer Orlo" the noun is a kind, even if "the retailer" is an anaphor elsewhere.
    beside_names = [noun for noun in nouns if any(0 <= name.start - noun.end <= _BESIDE for name in names)]
    labelled = without_overlaps([*names, *beside_names, *anaphors, *nouns])
    placed = {mention.entity for mention in labelled}
    labelled = without_overlaps([*names, *(noun for noun in nouns if noun.entity not in placed), *labelled])
    kept = _outside_other_names(labelled, found, passage.text)
    mentions = without_overlaps([*kept, *_renumbered(found, kept, 1 + max(passage.entities, default=0))])
    example = Example(passage.text, mentions, passage.facts).crop(0, len(passage.text))
    return with_inverses(example, stated_schema())


def _names(passage: Passage) -> Iterator[Mention]:
    for number, entity in passage.entities.items():
        if entity.type not in COMMON_TYPES:
            spellings = {*entity.names, *(name.upper() for name in entity.names if len(name) > 3)}
            for name in sorted(spellings):
                yield from (Mention(*span, number, (entity.type,)) for span in occurrences(name, passage.text))


def _nouns(passage: Passage) -> Iterator[Mention]:
    """Yield titles and kinds in any letter case. Of several extents, those of up to three words come first."""
    nouns = [(name, number) for number, e in passage.entities.items() if e.type in COMMON_TYPES for name in e.names]

    def preference(noun: tuple[str, int]) -> tuple[bool, int]:
        name, number = noun
        has_shorter = any(other != name and other in name for other in passage.entities[number].names)
        return has_shorter and len(name.split()) > 3, -len(name)

    for name, number in sorted(nouns, key=preference):
        spans = occurrences(name, passage.text, re.IGNORECASE)
        yield from (Mention(*span, number, (passage.entities[number].type,)) for span in spans)


def _anaphors(passage: Passage) -> Iterator[Mention]:
    for number, entity in passage.entities.items():
        for phrase in entity.anaphors:
            for form in _FORMS.get(phrase.lower(), [phrase]):
                spans = occurrences(form, passage.text, re.IGNORECASE)
                yield from (Mention(*span, number, (entity.type,), anaphor=True) for span in spans)


def _outside_other_names(labelled: Sequence[Mention], found: Sequence[Mention], text: str) -> list[Mention]:
    """Drop the "England" of "Bank of England" where the labels list only the country, and it stands elsewhere too."""
    kept, counts = list(labelled), Counter(mention.entity for mention in labelled if not mention.anaphor)
    for name in (mention for mention in found if not mention.anaphor and mention.types != ("Person",)):
        inside = [mention for mention in kept if mention.start < name.end and name.start < mention.end]
        if len(inside) != 1 or inside[0].anaphor or inside[0].types == ("Person",) or counts[inside[0].entity] < 2:
            continue
        rest = text[name.start : inside[0].start] + " " + text[inside[0].end : name.end]
        if any(word[0].isupper() or word[0].isdigit() for word in rest.split() if word != "The"):
            kept.remove(inside[0])
            counts[inside[0].entity] -= 1
    return kept


def _renumbered(found: Sequence[Mention], labelled: Sequence[Mention], unused: int) -> Iterator[Mention]:
    """Give the model's anaphors the labels' entities where it found the same names, and all else new numbers."""
    by_end = {mention.end: mention for mention in labelled if not mention.anaphor}
    same = {mention.entity: by_end[mention.end] for mention in found if not mention.anaphor and mention.end in by_end}
    for mention in found:
        known = same.get(mention.entity)
        if known and known.types[0] not in COMMON_TYPES and (mention.anaphor or known.types == ("Person",)):
            yield mention._replace(entity=known.entity, types=known.types)
        else:
            types = (*mention.types, *_MEANT.get(mention.types[0], ()))
            yield mention._replace(entity=unused + mention.entity, types=types)
