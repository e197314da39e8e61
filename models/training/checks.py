"""What is wrong with labelled data, found before any time is spent on it."""

from collections import Counter
from collections.abc import Collection, Sequence

from factmill.conf.errors import UsageError
from factmill.conf.schema import TYPES

from .examples import Example, occurrences

#: A relation with fewer facts than this is seldom learnt.
RARE = 10
_LISTED = 5


def count_relations(examples: Sequence[Example]) -> Counter[str]:
    facts = (fact for example in examples for fact in example.facts if fact.is_likely)
    return Counter(id for fact in facts for _, id, _ in fact.readings())


def check_types(examples: Sequence[Example], described: Collection[str], name: str) -> None:
    """Refuse an entity whose type is neither built in nor `described` in the schema."""
    for number, example in enumerate(examples, 1):
        if unknown := {mention.own_type for mention in example.mentions} - {"", *described}:
            raise UsageError(
                f"{name}, record {number}: the type {min(unknown)!r} is not one of {', '.join(TYPES)}. "
                "To add it, list it as a relation's head or tail in the --schema file."
            )


def check_names(examples: Sequence[Example], name: str) -> list[str]:
    """Return warnings about facts whose names the text of the file `name` lacks, or refuse it if most are such."""
    missing, nested = [], []
    for number, example in enumerate(examples, 1):
        mentioned, names = example.names(), example.all_names()
        for fact in example.facts:
            if ends := [names.get(end) or ["?"] for end in (fact.head, fact.tail) if end not in mentioned]:
                absent = [end for end in ends if end != ["?"] and not any(occurrences(n, example.text) for n in end)]
                if absent:
                    recased = occurrences(absent[0][0].lower(), example.text.lower())
                    missing.append(f"{absent[0][0]!r} in record {number}{' (other capitals)' if recased else ''}")
                else:
                    nested.append(f"record {number}")
    total = sum(len(example.facts) for example in examples)
    if not total:
        raise UsageError(f"{name} holds no facts. See docs/training.md for the format.")
    lacking = f"{len(missing):,} of {total:,} facts in {name} have a name that is not in their text: {_some(missing)}."
    if 2 * len(missing) > total:
        raise UsageError(f"{lacking} Spell each name as the text does, in whole words.")
    warnings = [f"{lacking} No model can find those."] if missing else []
    if nested:
        warnings.append(
            f"{len(nested):,} of {total:,} facts in {name} have a name that stands only inside another: "
            f"{_some(nested)}. Only a seq2seq model can find those."
        )
    return warnings


def check_split(examples: Sequence[Example], validation: Sequence[Example], described: Collection[str]) -> list[str]:
    """Return warnings about rare relations, and about what would make validation misleading."""
    counts, texts = count_relations(examples), {example.text for example in examples if not example.pair}
    rare = [f"{id} ({count})" for id, count in reversed(counts.most_common()) if count < RARE]
    untrained = [id for id in count_relations(validation) if id not in counts]
    unused = [id for id in described if id not in counts]
    repeated = sum(example.text in texts for example in validation)
    found = (
        (rare, f"{len(rare):,} of {len(counts):,} relations have under {RARE} facts to learn from: {_some(rare)}."),
        (untrained, f"Only validation has these relations: {_some(untrained)}."),
        (unused, f"The schema's relations without a fact to learn from are left out: {_some(unused)}."),
        (repeated, f"{repeated:,} of {len(validation):,} validation texts are also trained on, which flatters scores."),
        (not validation, "No examples are kept back, so there is no score. Give --validation, or use `evaluate`."),
    )
    return [warning for present, warning in found if present]


def _some(items: Sequence[str]) -> str:
    items = list(dict.fromkeys(items))
    return ", ".join(items[:_LISTED]) + (f" and {len(items) - _LISTED:,} more" if len(items) > _LISTED else "")
