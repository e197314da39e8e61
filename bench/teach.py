"""What `teach` reaches on a task, what its teacher does, and the processor time that it takes.

    python bench/teach.py TASK OUT --passages N [--schema FILE] [--teacher-documents N]

TASK is a folder with corpus.jsonl.gz, relations.toml and test.jsonl, whose records have a `text`, `entities` as lists
of names, and `facts` as [head's number, relation, tail's number]. The number of passages fixes the work, not the clock.
"""

import argparse
import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from factmill import Progress, load_settings, teach
from factmill.models.discovery.meaning import SentenceVectors
from factmill.models.evaluation.scoring import Results, evaluate, restricted
from factmill.models.extractors.joint.model import JointModel
from factmill.models.folder import find_model
from factmill.models.records import Document, Evidence
from factmill.models.teaching.local import LocalTeacher
from factmill.models.teaching.networks import Finder, Judge
from factmill.models.teaching.passages import Pool, passages_in
from factmill.models.teaching.wanted import Wanted, wanted_relations
from factmill.models.training.examples import Example, Fact
from factmill.models.training.schemas import parse_descriptions


class TeacherAlone:
    """The local teacher as an extractor, which labels every passage."""

    def __init__(self, wanted: Sequence[Wanted]) -> None:
        self.wanted, settings = wanted, load_settings().teach
        self.teacher = LocalTeacher(wanted, Finder(settings.finder), Judge(settings.judge), "")

    def extract(self, documents: Sequence[Document], floor: float) -> list[list[Evidence]]:
        texts = [list(passages_in(document.text)) for document in documents]
        pool = Pool(sorted({text for own in texts for text in own}), self.wanted, SentenceVectors(), float("inf"), 0)
        labels = self.teacher.label(pool.take(pool.texts), JointModel.load(find_model()))
        claims = {label.text: label.claims for label in labels}
        return [
            [
                Evidence("", [], relation, head, "", "", (0, 0), tail, "", "", (0, 0), confidence, status)
                for text in own
                for head, relation, tail, confidence, status in claims.get(text, ())
            ]
            for own in texts
        ]


def test_examples(path: Path) -> list[Example]:
    return [
        Example(each["text"], facts=tuple(Fact(*fact) for fact in each["facts"]), listed=tuple(each["entities"]))
        for each in map(json.loads, path.read_text("utf-8").splitlines())
    ]


def report(title: str, results: Results, threshold: float) -> None:
    line = "precision {precision:5}  recall {recall:5}  F1 {f1:5}".format(**results.at(threshold))
    best, at = results.best_f1()
    print(f"{title:<36}{line}  best F1 {best:5} at {at:.2f}  calibration error {results.calibration_error()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--passages", type=int, required=True)
    parser.add_argument("--schema", type=Path, help="in place of the task's, such as one with examples")
    parser.add_argument("--teacher-documents", type=int, default=0, help="score the teacher on so many of the test's")
    arguments = parser.parse_args()
    schema = arguments.schema or arguments.task / "relations.toml"
    wanted = wanted_relations(parse_descriptions(schema.read_text("utf-8"), schema), schema)
    options = {"passages": arguments.passages, "minutes": 600, "progress": Progress(sys.stderr)}
    teach(arguments.task / "corpus.jsonl.gz", schema, arguments.out, **options)
    print(f"{time.process_time() / 60:.1f} minutes of processor time, which cached answers shorten")

    examples, model = (
        restricted(test_examples(arguments.task / "test.jsonl"), (w.id for w in wanted)),
        find_model(arguments.out),
    )
    report("The model", evaluate(model.load(1), examples), model.threshold)
    if count := arguments.teacher_documents:
        some = examples[:: len(examples) // count][:count]
        report(f"The model, on {count} documents", evaluate(model.load(1), some), model.threshold)
        report(f"The teacher, on {count} documents", evaluate(TeacherAlone(wanted), some), 0.5)


if __name__ == "__main__":
    main()
