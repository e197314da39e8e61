"""The stretch of a sentence that an argument covers."""

from factmill.models.records import Span
from factmill.models.text.parsing.tree import Tree, children, names

_LEADING = ("case", "mark", "cc", "cc:preconj")
#: What hangs on the word after "be" but belongs to the clause.
_OF_CLAUSE = ("nsubj", "csubj", "cop", "aux", "expl", "mark", "advcl", "ccomp", "discourse", "dep")
_SET_OFF = frozenset(",(;:–—") | {"--"}
_QUOTES = frozenset("\"“”‘’'`") | {"``", "''"}


class Sentence:
    """A text and its tree. Words are given by their index."""

    def __init__(self, text: str, tree: Tree) -> None:
        self.text, self.tree, self._children = text, tree, children(tree)
        spans = iter(names(tree))
        #: The span and the type of the name that each word is in.
        self.names: list[tuple[Span, str] | None] = []
        for word in tree:
            before = self.names[-1] if self.names else None
            inside = before and word.end <= before[0][1]
            self.names.append(before if inside else next(spans) if word.entity else None)

    def role(self, index: int) -> str:
        return self.tree[index].relation.partition(":")[0]

    def lower(self, index: int) -> str:
        return self.tree[index].text.lower()

    def under(self, index: int, *roles: str) -> list[int]:
        """Return a word's dependents in these relations, with or without a subtype, but no part of its own name."""
        return [
            child
            for child in self._children[index]
            if (self.role(child) in roles or self.tree[child].relation in roles) and not self._same_name(index, child)
        ]

    def conjuncts(self, index: int) -> list[int]:
        """Return a word and those that "and" or "or" joins to it. "Between A and B" is one argument."""
        if self._is_range(index):
            return [index]
        return [index, *(each for each in self.under(index, "conj") if not self.is_clause(each))]

    def is_clause(self, index: int) -> bool:
        return self.tree[index].tag in ("VERB", "AUX") or bool(self.under(index, "cop"))

    def preposition(self, index: int) -> list[int]:
        own = [
            word for each in self.under(index, "case") if each < index for word in (each, *self.under(each, "fixed"))
        ]
        return own or (self.preposition(self.tree[index].head) if self.role(index) == "conj" else [])

    def extent(self, index: int, bare: bool = False, whole: bool = False) -> range:
        """Return a noun's words, without its preposition and asides.

        `bare` leaves out the modifiers that follow it, and `whole` keeps its conjuncts.
        """
        is_predicate, kept = bool(self.under(index, "cop")), [index]
        for side in (-1, 1):
            for child in [each for each in self._children[index] if (each - index) * side > 0][::side]:
                if self.role(child) == "punct":
                    continue
                if not self._same_name(index, child) and self._ends_phrase(index, child, is_predicate, bare, whole):
                    break
                kept += (
                    self.extent(child, whole=True)
                    if side > 0 and self.role(child) in ("nmod", "obl")
                    else self.subtree(child)
                )
        return self._trimmed(min(kept), max(kept))

    def clause(self, index: int) -> range:
        """Return a clause's words, without the "that" before it."""
        words = self.subtree(index)
        return self._trimmed(
            min(words) + (self.lower(min(words)) == "that" and self.role(min(words)) == "mark"), max(words)
        )

    def subtree(self, index: int) -> list[int]:
        words = [index]
        for word in words:
            words += self._children[word]
        return words

    def span(self, words: range) -> Span:
        return self.tree[words[0]].start, self.tree[words[-1]].end

    def spelled(self, words: list[int]) -> str:
        """Return words in their order, spaced as they are written where they are neighbours."""
        pieces, end = [], -1
        for word in (self.tree[index] for index in sorted(set(words))):
            pieces.append(word.text if word.start == end else f" {word.text}")
            end = word.end
        return "".join(pieces).strip()

    def _ends_phrase(self, index: int, child: int, is_predicate: bool, bare: bool, whole: bool) -> bool:
        role = self.role(child)
        if child < index:
            return role in _LEADING or (
                is_predicate and (role in (*_OF_CLAUSE, "obl") or self.lower(child) in ("not", "n't"))
            )
        before = self.lower(min(self.subtree(child)) - 1), self.lower(min(self.subtree(child)))
        if role == "conj":
            return not self._is_range(index) and not whole
        if role == "case":
            return True
        is_aside = bool(_SET_OFF.intersection(before)) and self.tree[child].tag != "NUM"
        # The "born in Leeds" of "Ada is a chemist born in Leeds" is a triple of its own.
        of_subject = is_predicate and (role in _OF_CLAUSE or (role == "acl" and not self.under(child, "mark")))
        return is_aside or of_subject or bare or role in ("cc", "parataxis")

    def _is_range(self, index: int) -> bool:
        return any(self.lower(each) in ("between", "among") for each in self.under(index, "case"))

    def _same_name(self, first: int, second: int) -> bool:
        return (
            self.names[first] is not None and self.names[first] == self.names[second] and not self._is_function(second)
        )

    def _is_function(self, index: int) -> bool:
        return self.role(index) in ("cop", "aux", "nsubj")

    def _trimmed(self, first: int, last: int) -> range:
        """Leave out punctuation at either end, but close a quotation or a bracket that is open."""
        while first < last and self.tree[first].tag == "PUNCT":
            first += 1
        while first < last and self.tree[last].tag == "PUNCT":
            last -= 1
        inside = [self.lower(index) for index in range(first, last + 1)]
        after = self.lower(last + 1) if last + 1 < len(self.tree) else ""
        is_open = sum(word in _QUOTES - {"'", "’"} for word in inside) % 2 and after in _QUOTES
        return range(first, last + 1 + bool(is_open or (after == ")" and inside.count("(") > inside.count(")"))))
