"""What every parser gives, and ways to walk it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from factmill.models.records import Span

#: A parser's memory grows with the square of a sentence's length, so a longer one is parsed in parts.
MAX_CHARACTERS = 1000

_TYPES = {
    "Person": "PERSON PER",
    "Organization": "ORG",
    "Place": "GPE LOC",
    "Building": "FAC",
    "Event": "EVENT",
    "Product": "PRODUCT",
    "Work": "WORK_OF_ART LAW",
    "Date": "DATE",
    "Number": "CARDINAL ORDINAL",
    "Quantity": "QUANTITY MONEY PERCENT TIME",
}
_TYPE_OF_LABEL = {label: name for name, labels in _TYPES.items() for label in labels.split()}


class Word(NamedTuple):
    text: str
    #: Its span in the text that was parsed.
    start: int
    end: int
    lemma: str
    #: The universal part of speech.
    tag: str
    #: The index of its governor in the tree, or -1 for a root, and the relation to it, such as "nsubj:pass".
    head: int
    relation: str
    #: "B-Person" if it begins a name of that type, "I-Person" if it continues one, and otherwise empty.
    entity: str = ""


#: The words of one text in order. It has several roots where the parser saw several sentences.
Tree = list[Word]


class Parser(Protocol):
    def parse(self, texts: Sequence[str], least_names: int = 0) -> list[Tree]:
        """Return a tree per text. One with fewer than `least_names` names is not parsed, and its tree is empty."""
        ...


def entity_tag(label: str, begins: bool) -> str:
    """Return `Word.entity` for a parser's own label."""
    return label and f"{'B' if begins else 'I'}-{_TYPE_OF_LABEL.get(label, 'Other')}"


def names(tree: Tree) -> list[tuple[Span, str]]:
    """Return the span and type of each name, date and number."""
    found: list[tuple[Span, str]] = []
    for word in tree:
        if word.entity:
            start = found.pop()[0][0] if word.entity[0] == "I" and found else word.start
            found.append(((start, word.end), word.entity[2:]))
    return found


def words_at(tree: Tree, span: Span) -> list[int]:
    return [index for index, word in enumerate(tree) if word.start < span[1] and span[0] < word.end]


def path_to_root(tree: Tree, index: int) -> list[int]:
    """Return the word, its governor, and so on up to its root."""
    path = []
    while index >= 0:
        path.append(index)
        index = tree[index].head
    return path


def children(tree: Tree) -> list[list[int]]:
    """Return each word's dependents, in order."""
    found: list[list[int]] = [[] for _ in tree]
    for index, word in enumerate(tree):
        if word.head >= 0:
            found[word.head].append(index)
    return found


def parts(text: str) -> Iterator[tuple[int, str]]:
    """Yield a text in parts that a parser can take, each with its offset. Line breaks become spaces."""
    text, start = "".join(" " if letter.isspace() else letter for letter in text), 0
    while start < len(text):
        end = start + MAX_CHARACTERS
        if end < len(text) and (space := text.rfind(" ", start + 1, end)) > 0:
            end = space
        if text[start:end].strip():
            yield start, text[start:end]
        start = end


def appended(tree: Tree, part: Tree, offset: int) -> Tree:
    """Return `tree` followed by the tree of the text at `offset`."""
    return tree + [
        word._replace(start=word.start + offset, end=word.end + offset, head=word.head + len(tree) * (word.head >= 0))
        for word in part
    ]
