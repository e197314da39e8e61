"""The words of a sentence that bear on a head and a tail, and whether it asserts what it says of them."""

from factmill.models.records import Span, Status

from .tree import Tree, path_to_root, words_at

_CORE = frozenset({"nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp"})
_NEGATIONS = frozenset({"not", "n't", "n’t", "never", "no", "neither", "nor", "cannot"})
HEDGES = frozenset(
    "may might could should will 'll if whether unless perhaps maybe possibly allegedly reportedly supposedly".split()
)
#: Verbs whose complement is denied, or left open.
_DENYING = frozenset("deny fail refuse decline".split())
_HEDGING = frozenset("allege claim expect hope intend plan propose rumor rumour suspect try want".split())


def simplify(tree: Tree, head: Span, tail: Span) -> list[int]:
    """Return, in order, the indices of the words to keep for the mentions at `head` and `tail`.

    They are the mentions' paths to the root, the children of every word on those paths but the root, each core
    argument with its governor, and the negation of any word that is kept.
    """
    paths = {each for span in (head, tail) for word in words_at(tree, span) for each in path_to_root(tree, word)}
    kept = set(paths)
    for index, word in enumerate(tree):
        if word.head in paths and tree[word.head].head >= 0:
            kept.add(index)
        if word.relation.partition(":")[0] in _CORE:
            kept |= {index, word.head}
    kept |= {index for index, word in enumerate(tree) if word.head in kept and word.text.lower() in _NEGATIONS}
    return sorted(kept - {-1})


def status(tree: Tree, head: Span, tail: Span) -> Status:
    """Judge by the words that hang on the path between the mentions, and by the verbs whose complement it is."""
    inside = {word for span in (head, tail) for word in words_at(tree, span)}
    first, second = (
        {each for word in words_at(tree, span) for each in path_to_root(tree, word)} for span in (head, tail)
    )
    top = max(first & second, key=lambda index: len(path_to_root(tree, index)), default=-1)
    between = (first ^ second) | {top} - {-1}
    for index in path_to_root(tree, top):
        if tree[index].relation not in ("xcomp", "ccomp"):
            break
        between.add(tree[index].head)
    cues = {
        word.text.lower()
        for index, word in enumerate(tree)
        if word.head in between and index not in inside and word.tag not in ("PROPN", "NOUN", "VERB")
        # "Not only" adds, and does not deny.
        if [each.text.lower() for each in tree[index + 1 : index + 2]] != ["only"]
    }
    governors = {word.head for index, word in enumerate(tree) if index in between and word.relation[1:] == "comp"}
    verbs = {tree[index].lemma.lower() for index in governors & between}
    if cues & _NEGATIONS or verbs & _DENYING:
        return "negated"
    return (
        "uncertain" if cues & HEDGES or verbs & _HEDGING or (top in first and _is_question(tree, top)) else "asserted"
    )


def _is_question(tree: Tree, index: int) -> bool:
    root = path_to_root(tree, index)[-1]
    return any(word.text == "?" and word.head == root and not word.entity for word in tree)
