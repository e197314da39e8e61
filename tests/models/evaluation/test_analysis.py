import pytest

from factmill.models.evaluation.analysis import analyse, fact_keys
from factmill.models.evaluation.scoring import evaluate
from factmill.models.records import Evidence
from factmill.models.training.formats import from_casrel, from_opennre

TEXT = "Ada Bo Cy Di Ed"


class Saying:
    def __init__(self, *facts):
        self.facts = facts

    def extract(self, documents, floor):
        return [[self.evidence(*fact.split()) for fact in facts] for facts in self.facts]

    def evidence(self, head, relation, tail, confidence=0.9):
        ends = (part for name in (head, tail) for part in (name, "Other", name, (0, 0)))
        return Evidence(TEXT, [], relation, *ends, float(confidence), "asserted")


def labelled(*facts):
    return from_casrel({"text": TEXT, "triple_list": [fact.split() for fact in facts]})


def test_results_are_split_and_errors_sorted():
    examples = [labelled("Ada r Bo"), labelled("Ada r Bo", "Bo s Ada"), labelled("Ada r Cy", "Cy s Di", "Di t Ed")]
    found = Saying(["Ada r Bo", "Di t Ed"], ["Bo r Ada", "Bo s Ada 0.5"], ["Ada s Cy", "Cy s Bo", "Di t Ed"])
    report = analyse(examples, evaluate(found, examples), 0.8, fact_keys(examples[0], (0, "r", 1)))
    counts = {
        table: {name: (each["found"], each["expected"], each["recall"]) for name, each in report[table].items()}
        for table in ("by_overlap", "by_facts_per_text", "by_training")
    }
    assert counts == {
        "by_overlap": {"none": (2, 1, 100), "shared pair": (1, 2, 0), "shared entity": (3, 3, 33.3)},
        "by_facts_per_text": {"1": (2, 1, 100), "2": (1, 2, 0), "3": (3, 3, 33.3)},
        "by_training": {"seen": (1, 2, 50), "unseen": (5, 4, 25)},
    }
    errors = {kind: [(e["found"], e["expected"]) for e in each["examples"]] for kind, each in report["errors"].items()}
    assert errors == {
        "wrong entity": [(["Cy", "s", "Bo"], ["Cy", "s", "Di"])],
        "wrong relation": [(["Ada", "s", "Cy"], ["Ada", "r", "Cy"])],
        "inverse relation": [(["Bo", "r", "Ada"], ["Ada", "r", "Bo"])],
        "unfounded": [(["Di", "t", "Ed"], None)],
        "missed": [(None, ["Bo", "s", "Ada"])],
    }


def test_the_curve_follows_the_ranking():
    examples = [labelled("Ada r Bo", "Bo r Cy", "Cy s Di", "Di s Ed")]
    results = evaluate(Saying(["Ada r Bo 0.9", "Ada r Ed 0.7", "Bo r Cy 0.5"]), examples)
    assert results.curve() == [(0.25, 1), (0.25, 0.5), (0.5, 2 / 3)]
    assert results.area() == pytest.approx(0.25 + 0.25 * 2 / 3)
    assert (results.precision_at(0.3), results.precision_at(0.6)) == (2 / 3, 0)
    assert (results.best_f1(), results.macro_f1(0.5)) == ((57.1, 0.5), 40)


def test_a_labelled_pair_says_nothing_of_other_pairs():
    example = from_opennre({"text": TEXT, "h": {"pos": [0, 3]}, "t": {"pos": [4, 6]}, "relation": "r"})
    results = evaluate(Saying(["Ada r Bo", "Bo r Ada", "Cy r Di"]), [example])
    assert (results.at(0.8)["precision"], results.at(0.8)["recall"]) == (50, 100)
