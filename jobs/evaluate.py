"""Score a model on labelled text."""

import os
from collections.abc import Sequence

from factmill.jobs.command import Parser, command, print_json, read_settings
from factmill.models.folder import find_model
from factmill.models.training.formats import read_examples
from factmill.models.training.scoring import evaluate
from factmill.udfs.readers import read_table


@command
def main(argv: Sequence[str]) -> None:
    parser = Parser("evaluate", __doc__)
    parser.add_argument("--model", metavar="M", help="a model folder or hub name, in place of the default model")
    parser.add_argument("--data", required=True, metavar="PATH", help="labelled examples")
    parser.add_settings("graph.min_confidence")
    arguments = parser.parse_args(argv)
    settings = read_settings(arguments)
    examples = read_examples(read_table(arguments.data), arguments.data)
    threshold = settings.graph.min_confidence
    extractor = find_model(arguments.model).load(os.cpu_count() or 1)
    results = evaluate(extractor, examples, min(threshold, settings.model.floor))
    best_f1, best_threshold = results.best_f1()
    overall = {"best_f1": best_f1, "best_threshold": best_threshold, "calibration_error": results.calibration_error()}
    relations = {relation: results.at(threshold, relation) for relation, _ in results.expected.most_common()}
    print_json(results.at(threshold) | overall | {"relations": relations})


if __name__ == "__main__":
    raise SystemExit(main())
