import json
import tomllib

import pytest

from factmill.conf.errors import UsageError
from factmill.conf.settings import load_settings
from factmill.jobs import train
from factmill.pipelines.bags.base import read_base
from factmill.pipelines.bags.job import check_out, make_bags
from factmill.pipelines.bags.matching import find_names
from factmill.pipelines.inputs.seed import SEED
from factmill.udfs.prediction import predict

PEOPLE = [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di", "Ed") for last in ("Quill", "Marsh", "Oak", "Fenn")]
TOWNS = ["Ely", "York", "New York", "Hull"]
BORN = {person: TOWNS[number % 4] for number, person in enumerate(PEOPLE)}
TEXTS = [f"{person} was born in {town}. Later {person} saw Bath and Wells." for person, town in BORN.items()]
TEXTS += [f"On day {day}, Wells wrote to Bath." for day in range(40)] + TEXTS[:3]
FACTS = [(person, "born in", town) for person, town in BORN.items()]
FACTS += [("Ada Quill", "lives in", "Ely"), ("Wells", "near", "Bath"), ("Hull", "twin", "Oslo")]
SETTINGS = load_settings(["bags.size=3", "bags.sentences_per_pair=7", "bags.na_ratio=2", "bags.test_share=0.3"])


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture(scope="module")
def made(spark, tmp_path_factory, write_jsonl, name_finder):
    folder = tmp_path_factory.mktemp("bags")
    write_jsonl(folder / "texts.jsonl", [{"id": f"d{number}", "text": text} for number, text in enumerate(TEXTS)])
    (folder / "facts.csv").write_text("head,relation,tail\n" + "".join(f"{','.join(fact)}\n" for fact in FACTS))
    arguments = (spark, folder / "texts.jsonl", folder / "facts.csv", folder / "out")
    summary = make_bags(*arguments, parser=str(name_finder), settings=SETTINGS)
    return summary, folder / "out", {part: lines(folder / "out" / f"{part}.jsonl") for part in ("train", "test")}


def test_bags_carry_all_of_their_pairs_relations_and_have_one_size(made):
    *_, parts = made
    bags = parts["train"] + parts["test"]
    labelled = {(bag["head"], relation, bag["tail"]) for bag in bags for relation in bag["relations"]}
    assert labelled == set(FACTS[:-1])
    for bag in bags:
        assert len(bag["sentences"]) == 3
        for each in bag["sentences"]:
            assert [each["text"][slice(*each[f"{end}_span"])] for end in ("head", "tail")] == [bag["head"], bag["tail"]]
            assert each["types"][0] == ("Person" if " " in bag["head"] else "Place") or "Later" in each["text"]


def test_a_hub_pair_is_capped_and_split_and_na_is_sampled(made):
    summary, _, parts = made
    hub = [bag for bags in parts.values() for bag in bags if bag["relations"] == ["near"]]
    assert sorted(len({each["text"] for each in bag["sentences"]}) for bag in hub) == [1, 3, 3]
    assert summary.train_bags + summary.test_bags - summary.na_bags == 23
    assert 30 <= summary.na_bags <= 62  # About 46, of 103.


def test_the_bags_teach_the_default_model_a_relation_under_the_bases_name(made, tmp_path):
    arguments = ["--data", made[1], "--out", tmp_path / "model", "--epochs", 2, "--batch-size", 8]
    assert train.main([*map(str, arguments)]) == 0
    records = predict("Ivo Stone was born in Leeds. Later he saw Derby.", tmp_path / "model")
    assert {(each["head"], each["relation"], each["tail"]) for each in records} == {("Ivo Stone", "born in", "Leeds")}


def test_train_and_test_share_no_pair(made):
    *_, parts = made
    train, test = ({frozenset((bag["head"], bag["tail"])) for bag in bags} for bags in parts.values())
    assert train and test and train.isdisjoint(test)


def test_support_passages_schema_and_parses_are_written(made):
    summary, out, parts = made
    assert {each.relation: (each.facts, each.in_sentences, each.in_passages) for each in summary.relations} == {
        "born in": (20, 20, 20),
        "lives in": (1, 1, 1),
        "near": (1, 1, 1),
        "twin": (1, 0, 0),
    }
    passages = {each["text"]: each for each in lines(out / "joint" / "train.jsonl")}
    assert len(passages) == summary.train_passages == 60  # All share the pair Wells and Bath, so none can test.
    first = passages[TEXTS[2]]
    assert [mention["entity"] for mention in first["mentions"]] == ["Ada Oak", "New York", "Ada Oak", "Bath", "Wells"]
    assert {tuple(fact.values()) for fact in first["known_facts"]} == {FACTS[2], FACTS[-2]}
    assert list(tomllib.loads((out / "schema.toml").read_text())) == ["born in", "lives in", "near"]
    assert summary.parsed == len({each["text"] for bags in parts.values() for bag in bags for each in bag["sentences"]})


def test_stored_parses_are_reused(spark, made, name_finder):
    from factmill.models.text.parsing import find_parser
    from factmill.pipelines.bags.parses import with_parses

    _, out, parts = made
    texts = [(parts["train"][0]["sentences"][0]["text"],), ("Oslo is far from Ely.",)]
    instances = spark.createDataFrame(texts, "text string").selectExpr(
        "xxhash64(text) sentence", "text", "array(0, 2) head_span", "array(3, 4) tail_span"
    )
    assert with_parses(instances, find_parser(name_finder), f"file:{out}")[1] == 1


def test_rdf_names_aliases_and_dates_are_matched(spark):
    x, label = "http://example.org/", "http://www.w3.org/2000/01/rdf-schema#label"
    triples = [
        (f"<{x}q1>", label, "Ada Quill", "en"),
        (f"<{x}q1>", label, "Ada Plume", "fr"),
        (f"<{x}q1>", "http://www.w3.org/2004/02/skos/core#altLabel", "Quill", "en"),
        (f"<{x}q1>", f"{x}born", "1912-03-04", ""),
        (f"<{x}q1>", f"{x}home", f"<{x}Saint_L%C3%B4>", None),
    ]
    base = read_base(spark.createDataFrame(triples, SEED), lambda frame: frame)
    text = "Ada Quill (4 March 1912), or Ada Plume. Quill left Saint Lô."
    documents = spark.createDataFrame([("d", text)], "id string, text string")
    [found] = find_names(documents, base.names, 8, lambda frame: frame).collect()
    assert [(text[m.start : m.end], m.label) for m in found.mentions] == [
        ("Ada Quill", "Ada Quill"),
        ("4 March 1912", "1912-03-04"),
        ("Quill", "Ada Quill"),
        ("Saint Lô", "Saint Lô"),
    ]


def test_a_seed_base_that_matches_nothing_says_so(spark, made, tmp_path):
    (tmp_path / "ids.tsv").write_text("head\trelation\ttail\nQ1\tP19\tQ2\n")
    with pytest.raises(UsageError, match=r"None of the names in .*ids.tsv, such as 'Q\d', 'Q\d', occurs in the 63 doc"):
        make_bags(spark, made[1].parent / "texts.jsonl", tmp_path / "ids.tsv", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_only_a_folder_of_bags_is_replaced(made, tmp_path):
    check_out(None, f"file:{made[1]}")
    (tmp_path / "train.jsonl").write_text("mine")
    with pytest.raises(UsageError, match="is not a folder of bags"):
        check_out(None, f"file:{tmp_path}")
