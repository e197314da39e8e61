"""Score a model on CoNLL04, which it was never trained on, with its relations mapped onto that set's five.

python bench/conll04.py conll04_test.json [--model M]
"""

import argparse
import json
from pathlib import Path

from factmill.models.evaluation.scoring import evaluate
from factmill.models.folder import find_model
from factmill.models.training.examples import Example, Fact, Mention
from factmill.models.training.tokens import Detokenized

#: "^" swaps the ends.
RELATIONS = {
    "Work_For": "P108|^P169|^P488|^P3320|P463|P102|P54",
    "Live_In": "P551|P27|P19|officialOf|^P6",
    "OrgBased_In": "P159|P1001",
    "Located_In": "P131|^P36",
    "Kill": "^P157",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    examples = list(map(example, json.loads(arguments.data.read_bytes())))
    results = evaluate(find_model(arguments.model).load(1), examples)
    best_f1, threshold = results.best_f1()
    by_relation = {name: results.at(threshold, group) for name, group in RELATIONS.items()}
    print(json.dumps({"best_f1": best_f1, "threshold": threshold, **by_relation}))


def example(record: dict) -> Example:
    """Mentions that are spelt alike are one entity."""
    words, tags = Detokenized(record["tokens"]), record["tags"]
    firsts = [at for at, tag in enumerate(tags) if tag[0] in "BU"]
    lasts = [at for at, tag in enumerate(tags) if tag[0] in "LU"]
    spans = [words.span(first, last + 1) for first, last in zip(firsts, lasts, strict=True)]
    names = [words.text[start:end] for start, end in spans]
    entities = [names.index(name) for name in names]
    mentions = tuple(Mention(*span, entity) for span, entity in zip(spans, entities, strict=True))
    facts = tuple(Fact(entities[f["head"]], RELATIONS[f["type"]], entities[f["tail"]]) for f in record["relations"])
    return Example(words.text, mentions, facts, relations=tuple(RELATIONS.values()))


if __name__ == "__main__":
    main()
