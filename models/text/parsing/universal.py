"""From the trees of spaCy's English models to Universal Dependencies, in which content words are the heads."""

from .tree import Tree

_RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "agent": "obl:agent",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "npadvmod": "obl:unmarked",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "obl",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "DET")


def to_universal(tree: Tree) -> Tree:
    """Return the tree with its heads and relations changed. A name's last word stays its head, not its first."""
    arcs = _Arcs(tree)
    # Right to left, so that "out of Leeds" is turned from the inside.
    for index in reversed(range(len(tree))):
        arcs.turn_preposition(index)
    for index in range(len(tree)):
        arcs.turn_copula(index)
    arcs.flatten_conjuncts()
    return [
        word._replace(head=head, relation=_renamed(relation, word.tag))
        for word, head, relation in zip(tree, arcs.heads, arcs.relations, strict=True)
    ]


def _renamed(relation: str, tag: str) -> str:
    return "mark" if (relation, tag) == ("aux", "PART") else _RENAMED.get(relation, relation or "dep")


class _Arcs:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.heads = [word.head for word in tree]
        # spaCy's "nmod" is a noun before another, and UD's a noun after a preposition.
        self.relations = ["compound" if word.relation == "nmod" else word.relation for word in tree]

    def turn_preposition(self, index: int) -> None:
        """A preposition's object takes its place."""
        objects = self._dependents(index, "pobj", "pcomp")
        if not objects and self._tree[index].tag == "ADP":
            objects = self._dependents(index, "obl", "nmod")
        if not objects:
            return
        is_clause = self._tree[objects[0]].tag in ("VERB", "AUX")
        if self.relations[index] in ("prep", "dative", "pcomp"):
            of_noun = self.heads[index] >= 0 and self._tree[self.heads[index]].tag in _NOMINAL
            self.relations[index] = (("obl", "nmod"), ("advcl", "acl"))[is_clause][of_noun]
        self._swap(index, objects[0], "mark" if is_clause else "case")

    def turn_copula(self, index: int) -> None:
        """What follows "be" takes its place, except in "there is"."""
        if self._tree[index].lemma != "be":
            return
        predicates = self._dependents(index, "attr", "acomp")
        if self._dependents(index, "expl"):
            for subject in predicates:
                self.relations[subject] = "nsubj"
        elif predicates := predicates or [each for each in self._dependents(index, "obl") if each > index]:
            self._swap(index, predicates[0], "cop")

    def flatten_conjuncts(self) -> None:
        """Every conjunct hangs on the first, and a conjunction on the conjunct after it."""
        for index, relation in enumerate(self.relations):
            if relation == "cc":
                later = [each for each in self._dependents(self.heads[index], "conj") if each > index]
                self.heads[index] = later[0] if later else self.heads[index]
        for index, relation in enumerate(self.relations):
            while relation == "conj" and self.heads[index] >= 0 and self.relations[self.heads[index]] == "conj":
                self.heads[index] = self.heads[self.heads[index]]

    def _dependents(self, index: int, *relations: str) -> list[int]:
        return [each for each, head in enumerate(self.heads) if head == index and self.relations[each] in relations]

    def _swap(self, old: int, new: int, relation: str) -> None:
        """Make `new` the head in place of its governor `old`, which then hangs on it by `relation`."""
        self.heads = [new if head == old else head for head in self.heads]
        self.heads[new], self.relations[new] = self.heads[old], self.relations[old]
        self.heads[old], self.relations[old] = new, relation
