"""Entities by name."""

from collections import Counter
from difflib import SequenceMatcher
from functools import partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from factmill.conf.errors import UsageError
from factmill.models.resolution.spelling import fold, words

from ..store import Version
from ..store.queries import read
from .whole import is_local, narrowed

_CANDIDATES, _SUGGESTIONS, _NEAR = 300, 5, 0.72
_COLUMNS = ["id", "aliases", "seed_iri", "label"]


class _Aliases:
    """Every alias of some entities, without letter case and accents."""

    def __init__(self, entities: pa.Table) -> None:
        self._entities = entities
        aliases = pc.list_flatten(entities["aliases"]).combine_chunks()
        others = pc.invert(pc.string_is_ascii(aliases))
        folded = pa.array(list(map(fold, aliases.filter(others).to_pylist())), pa.string())
        self._aliases, self._keys = aliases, pc.replace_with_mask(pc.ascii_lower(aliases), others, folded)
        self._owners = entities["id"].take(pc.list_parent_indices(entities["aliases"]))

    def exact(self, name: str) -> list[str]:
        """Return the entities with this id, seed IRI or label, or else with this alias."""
        exact = (pc.equal(self._entities[column], name) for column in ("id", "seed_iri"))
        given = reduce(pc.or_kleene, exact, pc.equal(pc.utf8_lower(self._entities["label"]), name.lower()))
        by_id = self._entities["id"].filter(given).to_pylist()
        return by_id or self._owners.filter(pc.equal(self._keys, _key(name))).to_pylist()

    def candidates(self, name: str) -> list[tuple[str, str]]:
        """Return the id and the alias of the names that hold most pieces of `name`, for their length."""
        key = _key(name)
        size = 3 if len(key) > 6 else 2 if len(key) > 3 else 1
        pieces = [word[at : at + size] for word in words(key) for at in range(max(len(word) - size + 1, 1))]
        pieces = pieces[:: len(pieces) // 9 + 1]
        if not pieces or not len(self._keys):
            return []
        shared = reduce(pc.add, (pc.match_substring(self._keys, piece).cast(pa.float32()) for piece in pieces))
        scores = pc.subtract(pc.multiply(shared, 20), pc.abs(pc.subtract(pc.binary_length(self._keys), len(key))))
        best = pc.top_k_unstable(scores, _CANDIDATES)
        return list(zip(self._owners.take(best).to_pylist(), self._aliases.take(best).to_pylist(), strict=True))


def _shortlist(name: str, entities: pa.Table) -> pa.Table:
    """Return those of some entities that `name` may mean."""
    aliases = _Aliases(entities)
    ids = aliases.exact(name) or [id for id, _ in aliases.candidates(name)]
    return entities.filter(pc.is_in(entities["id"], pa.array(ids, pa.string())))


class NameIndex:
    """Finds a version's entities."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._all = _Aliases(read(version, "entities", _COLUMNS)) if is_local(version) else None

    def find(self, name: str) -> list[str]:
        """Return the ids of the entities with this name, id or seed IRI, or raise `UsageError` with near names."""
        aliases = self._all or _Aliases(narrowed(self._version, "entities", _COLUMNS, partial(_shortlist, name)))
        if ids := aliases.exact(name):
            return sorted(set(ids))
        candidates = aliases.candidates(name)
        if same := {id for id, alias in candidates if "".join(words(alias)) == "".join(words(name))}:
            return sorted(same)
        near = self._near(name, candidates)
        advice = f"Did you mean {' or '.join(map(_quoted, near))}?" if near else "Check the spelling."
        raise UsageError(f"{self._version.store} has no entity called {_quoted(name)}. {advice}")

    def _near(self, name: str, candidates: list[tuple[str, str]]) -> list[str]:
        """Return the likest names, and among equally like ones those with most facts."""
        alike = {(id, alias): score for id, alias in candidates if (score := _likeness(name, alias)) >= _NEAR}
        ids = {id for id, _ in alike}
        facts = read(self._version, "facts", ["head_id", "tail_id"], {"head_id": ids, "tail_id": ids})
        degree = Counter(facts["head_id"].to_pylist() + facts["tail_id"].to_pylist())
        best: dict[str, str] = {}
        for id, alias in sorted(alike, key=lambda pair: (-round(alike[pair], 1), -degree[pair[0]], pair[1])):
            best.setdefault(id, alias)
        return list(dict.fromkeys(best.values()))[:_SUGGESTIONS]


def _key(name: str) -> str:
    return " ".join(fold(name).split())


def _likeness(name: str, alias: str) -> float:
    ours, theirs = words(name), words(alias)
    if all(any(word.startswith(part) for word in theirs) for part in ours):
        return 0.9
    return SequenceMatcher(None, " ".join(ours), " ".join(theirs)).ratio()


def _quoted(name: str) -> str:
    return f'"{name}"'
