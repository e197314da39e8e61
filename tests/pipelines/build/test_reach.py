"""A refresh that works only through what its edits reach gives what a rebuild gives, under every rule for names.

Many small worlds share the runs, since a run costs seconds however small it is. Each has names of its own, and all have
the same few hubs.
"""

from random import Random

import pytest

from factmill.pipelines.load import load
from factmill.pipelines.runtime import keys

WORLDS, NIGHTS = 60, 2
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
TYPES = {
    "P569": ("Person", "Date"),
    "P19": ("Person", "Place"),
    "P26": ("Person", "Person"),
    "P108": ("Person", "Organization"),
    "P169": ("Organization", "Person"),
    "P131": ("Place", "State"),
}


def family(world):
    return f"Qu{'aeiou'[world % 5]}{'bdfgklmnprst'[world // 5]}ley"


def record(random, world, document):
    own = family(world)
    names = {
        "Person": [f"Ada {own}", f"Ada {own}", f"Ada K. {own}", f"Ada Kay {own}", f"Bram {own}", own],
        "Organization": [f"{own}ex", f"{own}ex Motor", f"{own}ex Motor Ltd", f"{own}ex™", "Keel Works", "the Bank"],
        "Place": [f"{own}ton", f"{own}ton", own, "Paris"],
        "State": ["Idaho", "Texas", "France"],
        "Date": ["1820", "1950", "4 May 1950"],
    }
    relation = random.choice([*TYPES])
    (head, head_type), (tail, tail_type) = ((random.choice(names[type]), type) for type in TYPES[relation])
    return {
        "document": document,
        "head": head,
        "head_type": head_type,
        "relation": relation,
        "tail": tail,
        "tail_type": tail_type.replace("State", "Place"),
        "confidence": random.choice([0.4, 0.95, 1.0, 1.0]),
    }


def edit(documents, random, share):
    for world in range(WORLDS):
        for id in (f"{world}{letter}" for letter in "pqrstu" if random.random() < share):
            documents[id] = [record(random, world, id) for _ in range(random.randint(0, 3))]


def corrections(folder):
    rows = [
        "drop,Bram {0},P19,{0}ton,,",
        "replace,Ada {0},spouse,Bram {0},,child",
        "add,Bram {0},employer,{0}ex,,",
        "same,Ada {0} (born 1820),,Ada {0} (born 1950),,",
        "different,{0}ex,,{0}ex Motor,,",
    ]
    own = (rows[world % len(rows)].format(family(world)) for world in range(WORLDS // 2))
    (folder / "overrides.csv").write_text("\n".join(["action,name,relation,other,document,to", *own]))
    labels = [label for world in range(0, WORLDS, 2) for label in (f"Ada {family(world)}", f"{family(world)}ex")]
    (folder / "seed.ttl").write_text("".join(f'<urn:x:{at}> {LABEL} "{label}" .\n' for at, label in enumerate(labels)))
    return {"overrides": folder / "overrides.csv", "seed_kb": folder / "seed.ttl"}


@pytest.mark.parametrize("is_corrected", [False, True], ids=["plain", "with overrides and a seed"])
def test_edits_equal_a_rebuild(spark, tmp_path, contents, write_jsonl, monkeypatch, incremental, is_corrected):
    incremental.reset_mock()
    random, documents = Random(is_corrected), {}
    options = {"source": "s", "prune": True} | (corrections(tmp_path) if is_corrected else {})
    for night in range(NIGHTS + 1):
        edit(documents, random, 0.2 if night else 0.7)
        tonight = write_jsonl(tmp_path / "tonight.jsonl", [record for own in documents.values() for record in own])
        with monkeypatch.context() as patch:
            if night == 1 and not is_corrected:  # Keys are joined, as when there are many.
                patch.setattr(keys, "FEW", 3)
            summary = load(spark, tonight, tmp_path / "kb", **options)
    assert incremental.call_count == NIGHTS

    rebuilt = load(spark, tonight, tmp_path / "rebuilt", **options)
    assert contents(tmp_path / "kb") == contents(tmp_path / "rebuilt")
    for count in ("facts", "entities", "linked", "overrides_applied", "override_problems"):
        assert getattr(summary, count) == getattr(rebuilt, count)
    assert any(entity["label"] for entity in contents(tmp_path / "kb")["entities"])
