"""Train designs of the `bag` model on GIDS with three seeds each, and print their mean scores.

Each is `factmill train --arch bag` on train.tsv, scored on evaluate.tsv.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from factmill.conf.settings import load_settings
from factmill.models.extractors.bag import custom
from factmill.models.extractors.bag.data import bags_of
from factmill.models.extractors.bag.parses import with_parses
from factmill.models.text.parsing import find_parser
from factmill.pipelines.train import read_job
from factmill.udfs.readers.labelled import read_part

DESIGNS = {
    "PCNN": "encoder=pcnn pooling=best simplify=false types=false",
    "PCNN with attention": "encoder=pcnn simplify=false types=false",
    "BiLSTM with attention": "simplify=false types=false",
    "with simplification": "types=false",
    "with types too": "",
    "LSTM over the path": "encoder=path types=false",
    "Tree LSTM": "encoder=tree types=false",
    "Graph convolution": "encoder=gcn types=false",
    "BiLSTM, adversarial": "denoise=adversarial simplify=false types=false",
    "BiLSTM, selector": "denoise=selector simplify=false types=false",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gids", type=Path, help="the folder with train.tsv and evaluate.tsv")
    parser.add_argument("--parser", default="spacy", help="stanza, spacy or a folder")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=DESIGNS, default=DESIGNS, metavar="DESIGN")
    arguments = parser.parse_args()
    job, _ = read_job(Path(arguments.gids), "bag")
    unparsed = bags_of(read_part(arguments.gids, "test")[0], whole=True)
    test = with_parses(unparsed, find_parser(arguments.parser), whole=True)
    print(f"{'':22} {'at 10%':>7} {'at 30%':>7} {'at 50%':>7} {'area':>7}  lowest to highest area")
    for name in arguments.only:
        design = *DESIGNS[name].split(), f"parser={arguments.parser}"
        settings = load_settings(f"classifier.{each}" for each in design)
        rows = []
        for seed in range(arguments.seeds):
            model = custom.trained(replace(job, settings=settings, seed=seed, epochs=arguments.epochs))
            results = custom.ranked(model, test, one_answer=False)
            rows.append([*(100 * results.precision_at(recall) for recall in (0.1, 0.3, 0.5)), results.area()])
        (*precisions, area), areas = np.mean(rows, 0), [row[-1] for row in rows]
        columns = " ".join(f"{precision:7.1f}" for precision in precisions)
        print(f"{name:22} {columns} {area:7.3f}  {min(areas):.3f} to {max(areas):.3f}", flush=True)


if __name__ == "__main__":
    main()
