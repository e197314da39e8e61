"""What a document tells the rest of the corpus about its names.

A *node* is a name that has still to meet those of other documents: a key, a kind and, for a person's lone name, the
document. It begins with the id that it keeps if nothing else happens. A *block* is all that has one key.
"""

from typing import Final, NamedTuple

from .firms import is_office, is_trade_after
from .lexicon import listed, people
from .name import ID_LENGTH, USUAL, Name, Shape, digest
from .people import Person


class Mark:
    """What a note says in its block, where that is not just the `Shape` of the block's own node."""

    #: Finer shapes: a full name of one word, one written as an acronym, and a well-known single name.
    WORD: Final = "word"
    ACRONYM: Final = "acronym"
    MONONYM: Final = "mononym"
    #: Some person's name ends in this word.
    SURNAME: Final = "surname"
    #: `detail` digests something said of the node.
    TIE: Final = "tie"
    #: The node, of the block `detail`, is a fuller name: one that a document uses this name or acronym for, this name
    #: with a legal form, or merely one that this name could also be short for.
    FULLER: Final = "fuller"
    EXPANSION: Final = "expansion"
    LEGAL: Final = "legal"
    RIVAL: Final = "rival"
    #: The node is this name with middle initials, or with middle names in place of its initials.
    MIDDLE: Final = "middle"
    #: The node is an organization whose name begins with this one, and goes on with its trade or with anything else.
    #: `detail` digests that name. It counts only where a document has shortened it so, or where a tie is shared.
    TRADE: Final = "trade"
    BEGINS: Final = "begins"
    SHORTENED: Final = "shortened"


class Note(NamedTuple):
    """One thing that a document says of a node: to a `block`, or that it goes by a `name`, or both."""

    node: str | None
    block: str | None = None
    kind: str = ""
    mark: str = ""
    barred: int = 0
    #: What `mark` says it is; a value's datatype and lexical form, with a space between; or, with an empty
    #: `name`, a clue.
    detail: str | None = None
    name: str | None = None
    type: str = ""
    rank: int = 0
    #: It rests on a likely record. What doubtful records say counts only where no likely one speaks.
    likely: bool = False


LONE = (Shape.SINGLE, Shape.PARTIAL)


def node_of(name: Name, source: str, document: str) -> str:
    """Return the node of a name that no other in its document stands for."""
    if name.shape not in (*LONE, Shape.LOCAL):
        name.node = f"{digest(name.key, name.kind)}:{name.kind}"
        return name.node
    # The source is a path, which an id depends on only where two sources have the same document id.
    in_source = digest(source)[:10]
    if name.shape == Shape.LOCAL:
        return f"{digest(name.key, name.kind, document)}:{in_source}"
    local = digest(name.key, "Person", document)
    return f"{local if name.shape == Shape.PARTIAL else digest(name.key, 'Person')}:{local}:{in_source}"


def own_notes(name: Name, node: str, likely: bool) -> list[Note]:
    """Return the notes that follow from such a name alone."""
    if name.shape == Shape.LOCAL:
        return [Note(node, node[:ID_LENGTH], name.kind, Shape.LOCAL, 0, None, name.text, name.type, name.rank, likely)]
    block, kind = digest(name.key), "Person" if name.shape in LONE else name.kind
    detail = " ".join(name.value) if name.value else None
    rank = 0 if name.country else name.rank
    notes = [Note(node, block, kind, mark(name), name.barred, detail, name.text, name.type, rank, likely)]
    if name.country:
        notes.append(Note(node, name=name.country, rank=USUAL, likely=likely))
    if name.stem:
        claim = Mark.RIVAL if name.key.endswith(" company") or is_office(name.stem) else Mark.LEGAL
        notes.append(Note(node, digest(name.stem), kind, claim, detail=block, likely=likely))
    if kind == "Organization" and name.shape == Shape.FULL and " " in name.core:
        begins = Mark.TRADE if name.lead and is_trade_after(name.lead, name.key) else Mark.BEGINS
        start = name.lead or name.key.partition(" ")[0]
        notes.append(Note(node, digest(start), kind, begins, detail=digest(name.core), likely=likely))
    if name.person and name.shape == Shape.FULL and len(parts := name.person.words) > 1:
        if kind and parts[-1].isalpha() and parts[-1] not in people("surnames"):
            notes.append(Note(None, digest(parts[-1]), mark=Mark.SURNAME, likely=likely))
        if len(parts) > 2:
            claims = _shorter_forms(name.person).items()
            notes += [Note(node, digest(key), kind, claim, detail=block, likely=likely) for key, claim in claims]
    return notes


def _shorter_forms(person: Person) -> dict[str, str]:
    """Return the claims of a person with middle names, by the keys of the name without them and with their initials."""
    first, *middle, last = person.words
    initials = "".join(word[0] for word in middle)
    bare, with_initials = (" ".join(filter(None, (first, between, last, person.suffix))) for between in ("", initials))
    if len(initials) < len("".join(middle)):
        return {bare: Mark.RIVAL, with_initials: Mark.MIDDLE}
    is_common = last in listed("plain_surnames") and first in people("common")
    return {bare: Mark.RIVAL if is_common else Mark.MIDDLE}


def mark(name: Name) -> str:
    """Return the finest shape of a name."""
    if name.shape == Shape.FULL and " " not in name.key:
        return Mark.ACRONYM if name.acronym else Mark.WORD
    if name.shape == Shape.SINGLE and name.key in listed("mononyms"):
        return Mark.MONONYM
    return Mark.ACRONYM if name.acronym and name.shape == Shape.FULL else name.shape
