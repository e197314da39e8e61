"""Distant supervision from DocRED's documents and facts, scored on Re-DocRED's test documents.

    python bench/distant.py DOCUMENTS FACTS TEST OUT [--only bare five five-bag]

bare      `joint` from an encoder that never saw a label, on all 96 relations
five      `joint` with no setting, on the five commonest relations under other names
five-bag  the `bag` model on the same five, with spaCy's parses

What OUT already holds is not made again.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from processes import measure

from factmill.models.evaluation.scoring import evaluate
from factmill.models.folder import find_model
from factmill.models.nn.base import DEFAULT_BASE
from factmill.models.training.examples import Example
from factmill.udfs.readers.labelled import read_part

FIVE = {"P17": "in_country", "P27": "citizen_of", "P131": "located_in", "P569": "born_on", "P150": "has_district"}
#: Each run's folder of bags, and its arguments to `train`.
RUNS = {
    "bare": ("all-bags", ["--base", DEFAULT_BASE]),
    "five": ("five-bags", []),
    "five-bag": ("five-bags", ["--arch", "bag"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path, help="DocRED's documents as plain text")
    parser.add_argument("facts", type=Path, help="their facts by name, as a TSV file of head, relation and tail")
    parser.add_argument("test", type=Path, help="Re-DocRED's test documents")
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=RUNS)
    arguments = parser.parse_args()
    out, facts, test = arguments.out, arguments.facts, read_part(arguments.test, "test")[0]
    out.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        (bags, options), is_five = RUNS[name], name != "bare"
        if not (out / bags / "bags.json").exists():
            seed = [write_five(facts, out / "five.tsv"), "--parser", "spacy"] if is_five else [facts]
            measure("factmill", "bags", arguments.documents, "--out", out / bags, "--seed-kb", *seed)
        training = measure("factmill", "train", "--data", out / bags, "--out", out / name, *options)
        results = evaluate(find_model(out / name).load(1), [*map(renamed, test)] if is_five else test)
        line = "best F1 {} at {:.2f}; at 0.8 precision {precision}, recall {recall}, F1 {f1}"
        figures = line.format(*results.best_f1(), **results.at(0.8))
        print(f"{name:<10}{figures}; {training.busy.total() / 60:.0f} core minutes of training", flush=True)


def write_five(facts: Path, path: Path) -> Path:
    header, *rows = (line.split("\t") for line in facts.read_text("utf-8").splitlines())
    rows = [[head, FIVE[relation], tail] for head, relation, tail in rows if relation in FIVE]
    path.write_text("".join("\t".join(row) + "\n" for row in [header, *rows]), "utf-8")
    return path


def renamed(example: Example) -> Example:
    facts = (fact._replace(relation=FIVE[fact.relation]) for fact in example.facts if fact.relation in FIVE)
    return replace(example, facts=tuple(facts), relations=tuple(FIVE.values()))


if __name__ == "__main__":
    main()
