import pytest

from factmill.pipelines.load import load

TOWNS = {"Tartu": "Estonia", "Bergen": "Norway", "Porto": "Portugal", "Graz": "Austria"}
GIVEN, FAMILY = "Ada Ben Cora Dan Eva Finn Gina Hugo".split(), "Quill Rook Stane Thorne Umber Vane Wick Yarrow".split()


@pytest.fixture(scope="session")
def kb(spark, write_jsonl, tmp_path_factory):
    """People who are citizens where they were born, but for Ada Quill and Ben Quill, of whom that is not stated.

    The seed base says it of Cora Quill, and a document denies it of Dan Quill.
    """
    folder = tmp_path_factory.mktemp("suggest")
    records = []
    for number, person in enumerate(f"{given} {family}" for family in FAMILY for given in GIVEN):
        town, country = list(TOWNS.items())[number % 4]
        own = {"document": person, "head": person, "head_type": "Person"}
        born = {"relation": "P19", "tail": town, "tail_type": "Place", "sentence": f"{person} was born in {town}."}
        studied = {"relation": "P69", "tail": f"{town} Lyceum", "tail_type": "Organization"}
        records += [own | born, own | studied | {"sentence": f"{person} studied at {town} Lyceum."}]
        if number >= 3:
            status = "negated" if number == 3 else "asserted"
            records.append(own | {"relation": "P27", "tail": country, "tail_type": "Place", "status": status})
    (folder / "seed.csv").write_text("head,relation,tail\nCora Quill,country of citizenship,Portugal\n")
    load(spark, write_jsonl(folder / "evidence.jsonl", records), folder / "kb", seed_kb=folder / "seed.csv")
    return folder / "kb"
