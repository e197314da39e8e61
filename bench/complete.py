"""Score the models of `factmill complete` on a folder with train.txt, valid.txt and test.txt.

With --pykeen (pip install pykeen), PyKEEN's ComplEx is then given as much processor time, with its
own 1-vs-all training, reciprocal relations and cross-entropy.
"""

import argparse
import time
from dataclasses import astuple
from pathlib import Path

import torch

from factmill.models.completion.facts import Answers, both_ways
from factmill.models.completion.ranking import Scores, evaluate
from factmill.models.completion.training import train
from factmill.pipelines.suggest.complete import MODELS

Splits = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


def read_splits(folder: Path) -> Splits:
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}

    def read(name: str) -> torch.Tensor:
        lines = (folder / f"{name}.txt").read_text("utf-8").splitlines()
        tables = (entities, relations, entities)
        rows = (zip(tables, line.split("\t"), strict=True) for line in lines)
        return torch.tensor([[table.setdefault(cell, len(table)) for table, cell in row] for row in rows])

    return read("train"), read("valid"), read("test")


def with_pykeen(splits: Splits, seconds: float) -> Scores:
    from pykeen.models import ComplEx
    from pykeen.training import LCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    every = torch.cat(splits)
    entities, relations = int(every[:, [0, 2]].max()) + 1, int(every[:, 1].max()) + 1
    training, validation, test = (both_ways(part, relations) for part in splits)
    known = Answers(both_ways(every, relations))
    triples = CoreTriplesFactory.create(training, entities, 2 * relations)
    # Its default start, of spread 1, learns next to nothing in this time.
    start = dict.fromkeys(("entity_initializer", "relation_initializer"), lambda weights: weights.normal_(0, 0.1))
    model = ComplEx(triples_factory=triples, loss="crossentropy", random_seed=0, **start)
    loop = LCWATrainingLoop(model=model, triples_factory=triples, optimizer="adam", optimizer_kwargs={"lr": 0.01})
    end, epochs, results = time.process_time() + seconds, 0, []
    while time.process_time() < end:
        epochs += 1
        loop.train(triples, epochs, batch_size=512, continue_training=epochs > 1, use_tqdm=False, pin_memory=False)
        untimed = time.process_time()
        with torch.no_grad():
            results.append([evaluate(ranker(model), part, known, entities) for part in (validation, test)])
        end += time.process_time() - untimed
    return max(results, key=lambda pair: pair[0].mrr)[1]


def ranker(model):
    return lambda asked: model.predict_t(asked[:, :2])


def report(name: str, scores: Scores, seconds: float) -> None:
    print(f"{name:<18}{''.join(f'{figure:>9.3f}' for figure in astuple(scores))}{seconds:>9.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", default=MODELS[:1], choices=MODELS)
    parser.add_argument("--minutes", type=float, default=10, help="the longest training of each")
    parser.add_argument("--pykeen", action="store_true")
    arguments = parser.parse_args()
    splits = read_splits(arguments.folder)
    print(f"{'':<18}{'MRR':>9}{'Hits@1':>9}{'Hits@3':>9}{'Hits@10':>9}{'CPU s':>9}")
    for name in arguments.models:
        start = time.process_time()
        trained = train(name, splits, arguments.minutes, lambda _: None)
        report(name, trained.scores, seconds := time.process_time() - start)
        if arguments.pykeen and name == "complex":
            report(f"PyKEEN {name}", with_pykeen(splits, seconds), seconds)
    report("commonest answer", trained.baseline, 0)


if __name__ == "__main__":
    main()
