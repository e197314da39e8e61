"""Any history gives the graph that one build of its final documents gives.

A run costs seconds however small it is, so all histories pass through the same few runs, each in sources of its own.
"""

import shutil
from random import Random

from factmill.conf.settings import load_settings
from factmill.pipelines.extract import extract
from factmill.pipelines.load import load

HISTORIES = 40
PHRASES = {"was born in": 0.9, "grew up in": 0.6, "once saw": 0.2}
TOWNS = ["Leeds", "York", "Bath"]
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"


class History:
    """Two sources, and the documents that a knowledge base should hold for them."""

    def __init__(self, seed, folder):
        self.random = Random(seed)
        self.family = f"Qu{'aeiou'[seed % 5]}{'bdfgklmnprst'[seed // 5]}ley"
        self.held = {folder / f"{seed}{name}": {} for name in "ab"}

    def night(self, job, prune, write_jsonl):
        """Write tonight's files for some of the sources, and return those."""
        chosen = [source for source in self.held if self.random.random() < 0.7]
        for source in chosen:
            ids = self.random.sample("pqrst", self.random.randint(1, 4))
            documents = {id: self._document(job, id, self.held[source].get(id)) for id in ids}
            records = [record for _, own in documents.values() for record in own]
            shutil.rmtree(source, ignore_errors=True)
            self.random.shuffle(records)
            shards = self.random.randint(1, min(3, len(records)))
            for shard in range(shards):
                write_jsonl(source / f"{self.random.randrange(99)}-{shard}.jsonl", records[shard::shards])
            mishap = self.random.choice([None, None, None, "unreadable", "broken line"])
            if mishap:
                (source / "lost.jsonl").write_bytes(b"\x1f\x8b\x08cut" if mishap == "unreadable" else b'{"id": \n')
            self.held[source] = documents if prune and not mishap else self.held[source] | documents
        return chosen

    def _document(self, job, id, old):
        """Return the job that reads a document, and its records: as they were, with another date, or new."""
        pick = self.random.choice
        date = {"date" if job is extract else "document_date": pick(["2019", "2020-05", "2021-05-04"])}
        if old and old[0] is job and self.random.random() < 0.6:
            return pick([old, (job, [record | date for record in old[1]])])
        people = [f"Ada {self.family}", f"Bram {self.family}", self.family]
        facts = [(pick(people), pick([*PHRASES]), pick(TOWNS)) for _ in range(self.random.randint(1, 3))]
        if job is extract:
            return job, [{"id": id, "text": " ".join(f"{' '.join(fact)}." for fact in facts), **date}]
        shared = {"document": id, "relation": "P19", "head_type": "Person", "tail_type": "Place", **date}
        return job, [shared | {"head": who, "tail": town, "confidence": PHRASES[how]} for who, how, town in facts]


def test_any_history_equals_one_build_of_its_final_documents(
    spark, tmp_path, contents, write_jsonl, toy_model, incremental
):
    histories, model = [History(seed, tmp_path) for seed in range(HISTORIES)], toy_model()
    seed, overrides = tmp_path / "seed.ttl", tmp_path / "overrides.csv"
    families = [history.family for history in histories]
    seed.write_text("".join(f'<urn:x:{name}> {LABEL} "Ada {name}" .\n' for name in families[::2]))
    overrides.write_text("action,name,relation,other\n" + "".join(f"drop,Bram {n},P19,York\n" for n in families[::3]))
    nights = [
        (extract, ["store.slice_mb=0.002"], {"model": model}),
        (load, ["model.floor=0.5"], {"prune": True}),
        (extract, ["graph.min_confidence=0.55"], {"prune": True, "overrides": overrides}),
        (load, ["model.floor=0.15"], {"seed_kb": seed}),
        (extract, [], {"prune": True}),
    ]
    try:
        for partitions, (job, given, options) in enumerate(nights, 1):
            spark.conf.set("spark.sql.shuffle.partitions", 1 + partitions % 3)
            inputs = [source for one in histories for source in one.night(job, "prune" in options, write_jsonl)]
            summary = job(spark, inputs, tmp_path / "kb", settings=load_settings(given), **options)
            held = {(str(source), id) for one in histories for source, ids in one.held.items() for id in ids}
            assert {(row["source"], row["id"]) for row in contents(tmp_path / "kb")["documents"]} == held
            assert summary.documents == len(held)
    finally:
        spark.conf.set("spark.sql.shuffle.partitions", 2)
    assert min(summary.added, summary.changed, summary.unchanged, summary.removed, summary.held) > 0
    assert incremental.called

    final = load_settings(["model.floor=0.15", "graph.min_confidence=0.55"])
    for job, options in (load, {}), (extract, {"model": model, "seed_kb": seed, "overrides": overrides}):
        inputs = []
        for source, documents in (item for history in histories for item in history.held.items()):
            shutil.rmtree(source, ignore_errors=True)
            if records := [record for reader, own in documents.values() if reader is job for record in own]:
                inputs.append(write_jsonl(source / "final.jsonl", records).parent)
        job(spark, inputs, tmp_path / "rebuilt", settings=final, **options)
    assert contents(tmp_path / "kb") == contents(tmp_path / "rebuilt")
