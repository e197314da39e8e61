import json

import pytest

from factmill.conf.errors import UsageError
from factmill.models.training.checks import check_names, check_split
from factmill.models.training.formats import read_examples
from factmill.models.training.schemas import parse_descriptions, schema_of
from factmill.models.training.split import split
from factmill.udfs.readers.labelled import read_part

TEXT = "Ada Quill joined Tarn."
TOKENS = ["Ada", "Quill", "joined", "Tarn", "."]
NATIVE = {"text": TEXT, "facts": [{"head": "Ada Quill", "relation": "employer", "tail": "Tarn"}]}
ENDS = [[{"sent_id": 0, "pos": [0, 2], "type": "PER"}], [{"sent_id": 0, "pos": [3, 4], "type": "ORG"}]]
SEMEVAL = '1\t"<e2>Ada Quill</e2> joined <e1>Tarn</e1>."\r\nemployer(e2,e1)\r\nComment:\r\n\r\n'
FILES = {
    "native": json.dumps(NATIVE),
    "casrel": json.dumps([{"text": TEXT, "triple_list": [["Ada Quill", "employer", "Tarn"]] * 2}], indent=4),
    "docred": json.dumps([{"sents": [TOKENS], "vertexSet": ENDS, "labels": [{"h": 0, "r": "employer", "t": 1}]}]),
    "tokens": json.dumps({"token": TOKENS, "h": {"pos": [0, 2]}, "t": {"pos": [3, 4]}, "relation": "employer"}),
    "characters": json.dumps({"text": TEXT, "h": {"pos": [0, 9]}, "t": {"pos": [17, 21]}, "relation": ["employer"]}),
    "semeval": SEMEVAL,
}


def examples_of(*rows):
    return read_examples([{"text": text, "triple_list": [list(fact)]} for text, *fact in rows], "data")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_example(tmp_path, name, encoding):
    (tmp_path / "my_TRAIN.txt").write_bytes(FILES[name].encode(encoding))
    [example], _ = read_part(tmp_path, "train")
    names = example.names()
    assert example.text == TEXT
    assert [(*names[f.head], f.relation, *names[f.tail]) for f in example.facts] == [("Ada Quill", "employer", "Tarn")]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"body": TEXT}, "record 2: it has the fields body"),
        ({"text": None, "facts": []}, "record 2: text is None"),
        ({"text": "\ud83d", "facts": []}, "half of a surrogate pair"),
        ({"text": TEXT, "triple_list": [["Ada", "a|b", "Tarn"]]}, "a fact of its own"),
        ({"text": TEXT, "facts": "none"}, "facts is 'none'; give a list of objects"),
        ({"text": TEXT, "facts": [{"head": "Tarn", "relation": "r"}]}, "the field 'tail' is missing"),
        ({"text": TEXT, "facts": [], "entities": [{"names": "Tarn"}]}, "names is 'Tarn'"),
        ({"text": TEXT, "facts": [{"head": "a", "relation": "r", "tail": "b", "confidence": 2}]}, "confidence is 2"),
        ({"text": TEXT, "h": {"pos": [0, 99]}, "t": {"pos": [0, 1]}, "relation": "NA"}, "is not in the text"),
    ],
)
def test_a_bad_record_is_named(record, message):
    with pytest.raises(UsageError, match=message):
        read_examples([NATIVE, record], "data")


def test_names_that_the_text_lacks_are_reported():
    good, recased, nested = (TEXT, "Ada", "r", "Tarn"), (TEXT, "ada", "r", "Tarn"), (TEXT, "Ada Quill", "r", "Ada")
    missing, inside = check_names(examples_of(good, recased, nested, ("Born 1950, Ely.", "Ely", "r", 1950)), "data")
    assert "1 of 4 facts in data have a name that is not in their text: 'ada' in record 2 (other capitals)" in missing
    assert "only inside another: record 3" in inside
    with pytest.raises(UsageError, match="2 of 3 facts"):
        check_names(examples_of(good, recased, recased), "data")


def test_rare_relations_and_leaks_are_reported():
    examples = examples_of(*[(TEXT, "Ada", "common", "Tarn")] * 10, (TEXT, "Ada", "rare", "Tarn"))
    rare, untrained, unused, leak = check_split(examples, examples_of((TEXT, "Ada", "new", "Tarn")), ["comon"])
    assert rare.startswith("1 of 2 relations") and rare.endswith("rare (1).")
    assert untrained.endswith("new.") and unused.endswith("comon.") and leak.startswith("1 of 1 validation texts")


def test_a_split_keeps_equal_texts_together():
    examples = examples_of(*[(f"Ada {number % 150} joined Tarn.", "Ada", "r", "Tarn") for number in range(300)])
    training, validation = split(examples)
    assert 15 < len(validation) < 50 and len(training) + len(validation) == 300
    assert {each.text for each in training}.isdisjoint(each.text for each in validation)
    assert split(examples[:50]) == (examples[:50], [])


def test_a_schema_file_describes_relations():
    described = parse_descriptions('[boss]\nlabel = "employer"\ntail = "Organization"\n[P19]\nphrase = "is from"', "f")
    schema = schema_of(["boss", "P19", "other"], described)
    assert (schema["boss"].label, schema["boss"].tail, schema["other"].label) == (
        "employer",
        ("Organization",),
        "other",
    )
    assert (schema["P19"].label, schema["P19"].phrase) == ("place of birth", "is from")


@pytest.mark.parametrize("text", ["a = 1", "[a", "[a]\nname = 'x'", "[a]\nhead = [1]", "[a]\niri = 'not one'"])
def test_a_bad_schema_file_is_refused(text):
    with pytest.raises(UsageError, match=r"^schema\.toml"):
        parse_descriptions(text, "schema.toml")
