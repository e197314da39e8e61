"""What adding relations to the default model gains, and what it costs the model's own relations.

    python bench/adding.py SETS OUT [--examples N]

Trains two models into OUT with `factmill train` as it comes: one on 50 sentences that state CoNLL04's Kill, and one on
WebNLG's ten commonest relations. Each is scored on its own test set and on KnowledgeNet.
SETS holds webnlg/{train,test}_triples.json, conll04/conll04_{train,test}.json and knowledgenet/passages.jsonl.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from random import Random

from factmill import train
from factmill.conf.settings import load_settings
from factmill.models.folder import find_model
from factmill.models.training.session import figures, gradable, score
from factmill.udfs.readers.labelled import read_part

Records = list[dict]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--examples", type=int, default=500, help="how many WebNLG texts to train on")
    arguments = parser.parse_args()
    sets = arguments.sets
    webnlg = [json.loads((sets / f"webnlg/{part}_triples.json").read_bytes()) for part in ("train", "test")]
    counts = Counter(relation for record in webnlg[0] for _, relation, _ in record["triple_list"])
    tasks = {
        "kill": ([conll04(sets, "train"), conll04(sets, "test")], {"Kill"}, 50),
        "webnlg": (webnlg, {relation for relation, _ in counts.most_common(10)}, arguments.examples),
    }
    kept = sets / "knowledgenet/passages.jsonl"
    report("default on KnowledgeNet", None, kept)
    for name, (parts, relations, size) in tasks.items():
        data, model = arguments.out / f"{name}-data", arguments.out / name
        data.mkdir(parents=True, exist_ok=True)
        training, test = (limited(records, relations) for records in parts)
        training = Random(0).sample([record for record in training if record["triple_list"]], size)
        (data / "train.json").write_text(json.dumps(training))
        (data / "test.json").write_text(json.dumps(test))
        train(data, model, overwrite=True)
        report(f"{name} on its test set", model, data)
        report(f"{name} on KnowledgeNet", model, kept)


def conll04(sets: Path, part: str) -> Records:
    """Return its sentences in CasRel's format."""
    records = []
    for record in json.loads((sets / f"conll04/conll04_{part}.json").read_bytes()):
        names: list[str] = []
        for token, tag in zip(record["tokens"], record["tags"], strict=True):
            if tag[0] in "BU":
                names.append(token)
            elif tag[0] in "IL":
                names[-1] += f" {token}"
        triples = [[names[each["head"]], each["type"], names[each["tail"]]] for each in record["relations"]]
        records.append({"text": " ".join(record["tokens"]), "triple_list": triples})
    return records


def limited(records: Records, relations: set[str]) -> Records:
    return [each | {"triple_list": [t for t in each["triple_list"] if t[1] in relations]} for each in records]


def report(title: str, model: Path | None, data: Path) -> None:
    folder, settings = find_model(model), load_settings()
    results = score(folder, gradable(folder, read_part(data, "test")[0]), settings)
    line = "precision {precision:5}  recall {recall:5}  F1 {f1:5}  best F1 {best_f1:5} at {best_threshold:.2f}"
    print(f"{title:<26}{line.format(**figures(results, folder.threshold))}", flush=True)


if __name__ == "__main__":
    main()
