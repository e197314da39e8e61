import pytest

from factmill.pipelines.load import load

MARKUP = '</script><img src=x onerror="document.title=1"><!-- $data \x1b[2J'


def record(document, head, relation, tail, sentence=None, **more):
    return {"document": document, "head": head, "relation": relation, "tail": tail, "sentence": sentence, **more}


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def elsewhere(spark):
    """Return a function that gives a knowledge base an address which only Spark can read."""

    def mount(kb):
        spark._jsc.hadoopConfiguration().set(f"fs.viewfs.mounttable.{kb.parent.name}.link./kb", kb.as_uri())
        return f"viewfs://{kb.parent.name}/kb"

    return mount


@pytest.fixture(scope="session")
def kb(spark, write_jsonl, tmp_path_factory):
    """A small graph around Marta Velling, and apart from it a port with forty ships."""
    folder = tmp_path_factory.mktemp("explore")
    born, people = "Marta Velling was born in Tartu.", {"head_type": "Person", "tail_type": "Person"}
    records = [
        *(
            record(f"wire{n}", "Marta Velling", "P19", "Tartu", born, confidence=0.99, tail_type="Place")
            for n in range(2)
        ),
        record(
            "life",
            *("Marta Velling", "P19", "Tartu", "😀 Tartu, she says, is home. Her Tartu birth was in 1961."),
            sentence_spans=[[10, 37], [90, 118]],
            confidence=0.9,
            head_mention="she",
            head_span=[19, 22],
            tail_type="Place",
            tail_mention="Tartu",
            tail_span=[94, 99],
        ),
        record("life", "Velling", "P26", "Ilmar Rebane", "Velling married Ilmar Rebane.", confidence=0.85, **people),
        record(
            "rumour",
            "Ilmar Rebane",
            "P26",
            "Marta Velling",
            "Ilmar Rebane never wed Marta Velling.",
            status="negated",
            **people,
        ),
        record("rumour", "Marta Velling", "P19", "Riga", "Marta Velling may be from Riga.", status="uncertain"),
        record("guess", "Marta Velling", "P108", "Quillon Labs", "A guess.", confidence=0.2),
        record("firm", "Norvane Materials", "P112", "Marta Velling", "Marta Velling founded Norvane Materials."),
        record("firm", "Norvane Materials", "P159", "Tromsø"),
        record("firm", "Norvane Materials", "P571", "1994", "Norvane Materials dates from 1994."),
        record("port", "Skarvik", "P571", "1994"),
        record("film", "Tartu", "P57", "Tomas Aldergrove", head_type="Work"),
        record(MARKUP, MARKUP, MARKUP, "Norvane Materials", f"{MARKUP} and Norvane Materials"),
        *(record("port", f"Vessel {n}", "home port", "Skarvik", f"Vessel {n} sails from Skarvik.") for n in range(40)),
    ]
    load(spark, write_jsonl(folder / "evidence.jsonl", records), folder / "kb")
    return folder / "kb"
