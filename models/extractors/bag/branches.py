"""The part of a sentence's parse that joins a head and a tail, as the rows that an encoder over the parse reads."""

from itertools import pairwise

import numpy as np
from tokenizers import Tokenizer

from factmill.models.records import Span
from factmill.models.text.parsing import Tree, Word
from factmill.models.text.parsing.tree import path_to_root, words_at

from .data import Instance
from .tokens import HEAD, MAX_TOKENS, PLAIN, REACH, TAIL, Reader

#: Universal Dependencies' relations, after those of a word's later tokens and of anything else.
_LINKS = (
    "piece other root nsubj obj iobj csubj ccomp xcomp obl advcl advmod aux cop mark nmod appos nummod acl amod det "
    "case conj cc fixed flat compound parataxis punct"
).split()
#: A word's link is its relation, on the way up from the head or anywhere else.
LINKS = 2 * len(_LINKS)
#: The columns that follow a token's id, role and two distances.
LINK, GOVERNOR = 4, 5


class BranchReader(Reader):
    """Reads the words below the top of the path between the mentions, up to `steps` from that path."""

    def __init__(self, tokenizer: Tokenizer, steps: int) -> None:
        super().__init__(tokenizer, simplify=False, markers=False)
        self._steps = steps

    def _tokens(self, instance: Instance) -> np.ndarray:
        tree = _with_one_root(list(instance.tree or [Word(instance.text, 0, len(instance.text), "", "X", -1, "root")]))
        head, tail = _mention(tree, instance.head), _mention(tree, instance.tail)
        up, down = _path(tree, head, tail)
        words = self._chosen(tree, up + down, head + tail)
        # An LSTM reads from the head to the tail. The other encoders do not mind the order.
        words.sort(key=lambda word: (word not in head) + (word in tail))
        encodings = self._tokenizer.encode_batch_fast([tree[word].text for word in words], add_special_tokens=False)
        pieces = [each.ids[: max(MAX_TOKENS // len(words), 2)] or [0] for each in encodings]
        first_rows = dict(zip(words, np.cumsum([0, *map(len, pieces)]).tolist(), strict=False))
        rows = []
        for word, (first, *later) in zip(words, pieces, strict=True):
            role = HEAD if word in head else TAIL if word in tail else PLAIN
            place = role, word - min(max(word, head[0]), head[-1]), word - min(max(word, tail[0]), tail[-1])
            link = _link(tree[word].relation) + len(_LINKS) * (word in up[:-1])
            rows.append((first, *place, link, first_rows.get(tree[word].head, -1)))
            rows += [(id, *place, _link("piece"), first_rows[word]) for id in later]
        tokens = np.array(rows)
        tokens[:, 2:4] = tokens[:, 2:4].clip(-REACH, REACH)
        return tokens

    def _chosen(self, tree: Tree, path: list[int], mentions: list[int]) -> list[int]:
        """Return the path, the mentions' other words, and then the words nearest to the path."""
        words, ring = [*dict.fromkeys(path + mentions[:MAX_TOKENS])], set(path)
        for _ in range(self._steps):
            ring = {index for index, word in enumerate(tree) if word.head in ring and index not in path}
            words += sorted(ring.difference(words))[: max(MAX_TOKENS - len(words), 0)]
            if not ring:
                break
        return words


def _with_one_root(tree: Tree) -> Tree:
    """Where the parser saw several sentences, hang each on the one before."""
    roots = [index for index, word in enumerate(tree) if word.head < 0]
    for before, root in pairwise(roots):
        tree[root] = tree[root]._replace(head=before)
    return tree


def _mention(tree: Tree, span: Span) -> list[int]:
    return words_at(tree, span) or [min(range(len(tree)), key=lambda index: abs(tree[index].start - span[0]))]


def _path(tree: Tree, head: list[int], tail: list[int]) -> tuple[list[int], list[int]]:
    """Return the words from the head's highest up to the lowest that governs both, and then down to the tail's."""
    up, down = (min((path_to_root(tree, word) for word in mention), key=len) for mention in (head, tail))
    shared = len(set(up) & set(down))
    return up[: len(up) - shared + 1], down[: len(down) - shared][::-1]


def _link(relation: str) -> int:
    general = relation.partition(":")[0]
    return _LINKS.index(general if general in _LINKS else "other")
