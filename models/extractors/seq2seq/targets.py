"""Triples as a sentence, "head phrase tail and head phrase tail", and the sentence as triples again.

The sentence is a list of symbols. A symbol below `Grammar.size` is a word of the grammar's own: the end, "and", or a
token of a phrase. Any other is a token copied from the passage, numbered by where it first stands there. An "and" or a
phrase inside a name is therefore never taken for the grammar's, and a name is always a span of the passage.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from factmill.conf.errors import UsageError
from factmill.conf.schema import Schema
from factmill.models.nn.base import plain
from factmill.models.records import Span

END, AND = 0, 1


class Triple(NamedTuple):
    """The ends are the spans at which each name stands in the passage."""

    head: tuple[Span, ...]
    relation: str
    tail: tuple[Span, ...]


class _Name(NamedTuple):
    length: int = 0
    #: The last token of each place where the passage has the name so far.
    ends: tuple[int, ...] = ()


class State(NamedTuple):
    """How far the sentence has come."""

    triples: tuple[Triple, ...] = ()
    head: _Name = _Name()
    phrase: tuple[int, ...] = ()
    tail: _Name = _Name()


class Grammar:
    def __init__(self, schema: Schema, tokenizer: Tokenizer) -> None:
        self.tokenizer = plain(tokenizer)
        #: The token of each of its own words.
        self.words = [self._tokens(".")[-1], self._tokens("and")[-1]]
        self.relations: dict[tuple[int, ...], str] = {}
        self.following: dict[tuple[int, ...], set[int]] = {}
        symbols: dict[int, int] = {}
        for id, relation in schema.items():
            tokens = self._tokens(relation.phrase or "")
            phrase = tuple(symbols.setdefault(token, len(self.words) + len(symbols)) for token in tokens)
            if not phrase or phrase in self.relations:
                raise UsageError(
                    f"The relations {self.relations.get(phrase, id)} and {id} share the phrase {relation.phrase!r}. "
                    "Give each its own `phrase` with --schema."
                )
            self.relations[phrase] = id
            for length, symbol in enumerate(phrase):
                self.following.setdefault(phrase[:length], set()).add(symbol)
        self.phrases = {id: phrase for phrase, id in self.relations.items()}
        self.words += symbols
        self.size = len(self.words)

    def _tokens(self, words: str) -> list[int]:
        return self.tokenizer.encode(f" {words}", add_special_tokens=False).ids


class Writer:
    """The sentences that can be written about one passage. A column is a grammar's word, or a token of the passage."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.grammar = grammar
        encoding = grammar.tokenizer.encode(f" {text}", add_special_tokens=False)
        spans = [_trimmed(text, max(start - 1, 0), end - 1) for start, end in encoding.offsets]
        self.ids = [id for id, (start, end) in zip(encoding.ids, spans, strict=True) if start < end]
        self.spans = [(start, end) for start, end in spans if start < end]
        breaks = [
            before[1] <= after[0] and not (before[1] == after[0] and text[after[0] - 1 : after[0] + 1].isalnum())
            for before, after in zip(self.spans, self.spans[1:], strict=False)
        ]
        self._ends_word = [*breaks, True]
        self._starts = [grammar.size + at for at, begins in enumerate([True, *breaks][: len(self.ids)]) if begins]
        firsts: dict[int, int] = {}
        #: The symbol of each column.
        self.symbols = [*range(grammar.size)]
        self.symbols += [firsts.setdefault(id, column) for column, id in enumerate(self.ids, grammar.size)]

    def allowed(self, state: State) -> list[int]:
        """Return the columns that may come next."""
        grammar = self.grammar
        if not state.head.length:
            return self._starts if state.triples else [END, *self._starts]
        if state.phrase and not state.tail.length:
            tails = self._starts if state.phrase in grammar.relations else []
            return [*grammar.following.get(state.phrase, ()), *tails]
        name, after = (state.tail, (END, AND)) if state.phrase else (state.head, grammar.following[()])
        longer = [grammar.size + end + 1 for end in name.ends if end + 1 < len(self.ids)]
        return [*longer, *after] if any(self._ends_word[end] for end in name.ends) else longer

    def advance(self, state: State, symbol: int) -> tuple[State, list[int]]:
        """Return the state after `symbol`, and the allowed columns that have it."""
        size = self.grammar.size
        if symbol >= size:
            columns = [column for column in self.allowed(state) if self.symbols[column] == symbol]
            ends = tuple(column - size for column in columns)
            if state.phrase:
                return state._replace(tail=_Name(state.tail.length + 1, ends)), columns
            return state._replace(head=_Name(state.head.length + 1, ends)), columns
        if symbol not in (END, AND):
            return state._replace(phrase=(*state.phrase, symbol)), [symbol]
        if not state.tail.length:
            return state, [symbol]
        triple = Triple(self._places(state.head), self.grammar.relations[state.phrase], self._places(state.tail))
        return State((*state.triples, triple)), [symbol]

    def write(self, triples: Iterable[tuple[Span, str, Span]], limit: int) -> list[int]:
        """Return the sentence that states as many of the triples as fit in `limit` symbols."""
        sentence: list[int] = []
        for head, relation, tail in triples:
            names = self._copied(head), self._copied(tail)
            clause = [*names[0], *self.grammar.phrases[relation], *names[1], AND]
            if all(names) and len(sentence) + len(clause) <= limit:
                sentence += clause
        return [*sentence[:-1], END]

    def steps(self, sentence: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each symbol of the sentence, which columns were allowed and which of them are right."""
        allowed, right = np.zeros((2, len(sentence), len(self.symbols)), bool)
        state = State()
        for step, symbol in enumerate(sentence):
            allowed[step, self.allowed(state)] = True
            state, columns = self.advance(state, symbol)
            right[step, columns] = True
        return allowed, right

    def _copied(self, span: Span) -> list[int]:
        """Return the symbols of the whole words that a span touches."""
        inside = [at for at, (start, end) in enumerate(self.spans) if start < span[1] and span[0] < end]
        if not inside:
            return []
        first, last = inside[0], inside[-1]
        while first and not self._ends_word[first - 1]:
            first -= 1
        last = self._ends_word.index(True, last)
        return self.symbols[self.grammar.size + first : self.grammar.size + last + 1]

    def _places(self, name: _Name) -> tuple[Span, ...]:
        ends = [end for end in name.ends if self._ends_word[end]]
        return tuple((self.spans[end - name.length + 1][0], self.spans[end][1]) for end in ends)


def _trimmed(text: str, start: int, end: int) -> Span:
    """Some tokenizers count the space before a word as part of it."""
    return end - len(text[start:end].lstrip()), end
