"""The model-labelled passages in `written/`, whose README describes their markup."""

import re
from pathlib import Path

from factmill.conf.schema import TYPES, wikidata_schema

from ..records import Status
from ..training.examples import Example, Fact, Mention, with_inverses
from ..training.formats import PRONOUNS

WRITTEN = Path(__file__).parents[1] / "training" / "written"

_MENTION = re.compile(r"\[([^\[\]|]+)\|(\d+)([a-z]{3})?\]")
_FACT = re.compile(r"(\d+) ([!?]?)(P\d+) (\d+)")
_PHRASE = re.compile(r"(?:[Tt]h(?:e|is|at)) [\w -]*\b[a-z][\w-]*")
_TYPES = dict(zip("per org loc bld evt prd wrk dat num qty oth".split(), TYPES, strict=True))
_STATUSES: dict[str, Status] = {"": "asserted", "!": "negated", "?": "uncertain"}


def written_examples() -> list[Example]:
    passages = (passage for path in sorted(WRITTEN.glob("*.txt")) for passage in path.read_text("utf-8").split("\n\n"))
    return [parse_passage(passage) for passage in passages]


def parse_passage(passage: str) -> Example:
    """Raises ValueError or KeyError where the markup is broken."""
    marked, listed = passage.strip().split("\n=")
    types = {int(match[2]): _TYPES[match[3]] for match in _MENTION.finditer(marked) if match[3]}
    mentions, removed = [], 0
    for match in _MENTION.finditer(marked):
        words, entity, start = match[1], int(match[2]), match.start() - removed
        anaphor = (words.lower() in PRONOUNS and words != "IT") or (not match[3] and bool(_PHRASE.fullmatch(words)))
        mentions.append(Mention(start, start + len(words), entity, (types[entity],), anaphor))
        removed += len(match[0]) - len(words)
    facts = []
    for fact in filter(None, map(str.strip, listed.split(","))):
        parts = _FACT.fullmatch(fact)
        if not parts or parts[3] not in wikidata_schema() or not {int(parts[1]), int(parts[4])} <= types.keys():
            raise ValueError(f"bad fact {fact!r}")
        facts.append(Fact(int(parts[1]), parts[3], int(parts[4]), _STATUSES[parts[2]]))
    text = _MENTION.sub(r"\1", marked)
    if re.search(r"[\[\]|]", text):
        raise ValueError(f"bad mention in {text!r}")
    return with_inverses(Example(text, tuple(mentions), tuple(facts)).crop(0, len(text)), wikidata_schema())
