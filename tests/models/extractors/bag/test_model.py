import numpy as np
import pytest
import torch

from factmill.conf.errors import UsageError
from factmill.conf.schema import Relation
from factmill.conf.settings import load_settings
from factmill.models.extractors.bag.data import Bag, Instance, bags_of
from factmill.models.extractors.bag.labelled import gids_record
from factmill.models.extractors.bag.model import BagModel
from factmill.models.extractors.bag.tokens import MAX_TOKENS, OPEN_HEAD, read_glove
from factmill.models.training.formats import from_native, from_opennre, semeval_records

SCHEMA = {id: Relation(id, id) for id in ("born", "died")}
SHORT = Instance("Ada was born in Ely.", (0, 3), (16, 19), ("Person", "Place"), ((0, 3), (8, 19)))
LONG = Instance(f"Ely is where, {'long ago, ' * 80}Ada died.", (814, 817), (0, 3))


def start(*settings):
    torch.manual_seed(0)
    model = BagModel.start(load_settings(f"classifier.{each}" for each in settings).classifier, SCHEMA, None)
    model.network.eval()
    return model


@pytest.mark.parametrize("design", ["pcnn best", "bilstm attention", "transformer attention"])
def test_a_bag_does_not_depend_on_padding_order_or_saving(design, tmp_path):
    model = start(*map("{}={}".format, ("encoder", "pooling"), design.split()))
    reverse = SHORT._replace(head=SHORT.tail, tail=SHORT.head)
    bags = [Bag((0, 1), (), each) for each in [(SHORT,), (SHORT, LONG), (LONG, SHORT), (SHORT, SHORT), (reverse,)]]
    alone, together = np.concatenate([model.classify([bag]) for bag in bags[::4]]), model.classify(bags)
    assert together[[0, 3, 4]] == pytest.approx(alone[[0, 0, 1]], abs=1e-5)
    assert together[0] != pytest.approx(together[4], abs=1e-4)
    assert together[1] == pytest.approx(together[2], abs=1e-5)
    assert BagModel.load(model.save(tmp_path)).classify(bags) == pytest.approx(together, abs=2e-3)


def test_simplification_and_markers_shape_what_is_read():
    def read(model, instance):
        rows = model.reader.arrays(instance)["tokens"]
        return [
            f"<{role - OPEN_HEAD}>" if role >= OPEN_HEAD else model.tokenizer.id_to_token(id) for id, role, *_ in rows
        ]

    assert read(start(), SHORT) == ["ada", "born", "in", "ely"]
    marked = start("encoder=transformer", "simplify=false")
    assert " ".join(read(marked, SHORT)) == "[CLS] <0> ada <2> was born in <1> ely <3> . [SEP]"
    long = read(marked, LONG)
    assert len(long) == MAX_TOKENS + 6
    assert " ".join(long[:4] + long[-6:]) == "[CLS] <1> ely <3> <0> ada <2> died . [SEP]"


def test_glove_files_are_read_as_saved(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_bytes("3 2\r\nada 1 2\r\n. . . 3 4 \r\nely 5 6\r\n\r\n".encode("utf-8-sig"))
    tokenizer, vectors = read_glove(path)
    assert vectors[tokenizer.encode("Ada, Ely").ids].tolist() == [[1, 2], [3, 4], [5, 6]]
    assert np.isfinite(start(f"vectors={path}").classify([Bag((0, 1), (), (SHORT,))])).all()
    path.write_text("ada 1 2 3\nely 1\n")
    with pytest.raises(UsageError, match="line 2 is shorter"):
        read_glove(path)


def test_an_unknown_encoder_is_refused():
    with pytest.raises(UsageError, match="'lstm'; give one of bilstm, pcnn, path"):
        start("encoder=lstm")


def described(examples):
    return [
        (bag.relations, [(each.text[slice(*each.head)], each.text[slice(*each.tail)]) for each in bag.sentences])
        for bag in bags_of(examples)
    ]


def test_every_format_becomes_bags():
    gids = [
        "m1\tm2\tAda_Quill\tEly\tborn\tElysium aside, Ada_Quill was born in Ely . ###END###",
        "m1\tm2\tAda_Quill\tEly\tdied\tAda_Quill died in Ely ###END###",
    ]
    assert described([from_opennre(gids_record(line)) for line in gids]) == [
        (("born", "died"), [("Ada Quill", "Ely")] * 2)
    ]
    semeval = '1\t"The <e1>smoke</e1> came from a <e2>kiln</e2>."\nCause-Effect(e2,e1)\nComment:\n'
    assert described([*map(from_opennre, semeval_records(semeval))]) == [
        ((), [("smoke", "kiln")]),
        (("Cause-Effect",), [("kiln", "smoke")]),
    ]
    facts = [{"head": "Ada", "relation": "born", "tail": "Ely"}, {"head": "Ada", "relation": "died", "tail": "Hull"}]
    assert sorted(described([from_native({"text": "Ada was born in Ely. She died in Hull.", "facts": facts})])) == [
        ((), [("Ely", "Ada")]),
        (("born",), [("Ada", "Ely")]),
    ]
