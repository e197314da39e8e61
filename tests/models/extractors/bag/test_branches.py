import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.conf.schema import Relation
from factmill.conf.settings import load_settings
from factmill.models.extractors.bag.branches import GOVERNOR
from factmill.models.extractors.bag.data import Bag, Instance
from factmill.models.extractors.bag.model import BagModel
from factmill.models.text.parsing import Word

ENCODERS = ("path", "gcn", "tree")


def parsed(text, governors, head, tail):
    """The mentions are given by their words' numbers."""
    starts = np.cumsum([0, *(len(word) + 1 for word in text.split())]).tolist()
    words = zip(text.split(), starts, governors, strict=False)
    tree = tuple(Word(word, start, start + len(word), word, "X", above, "obl") for word, start, above in words)
    return Instance(text, *((tree[end].start, tree[end].end) for end in (head, tail)), tree=tree)


BORN = parsed("he said ada was born in the very old town", [1, -1, 4, 4, 1, 9, 9, 8, 9, 4], 2, 9)
TWO_SENTENCES = parsed("ely is flat ada died", [2, 2, -1, 4, -1], 3, 0)


@pytest.fixture(scope="module")
def models():
    torch.manual_seed(0)
    designs = {name: load_settings([f"classifier.encoder={name}"]).classifier for name in ENCODERS}
    found = {name: BagModel.start(design, {"born": Relation("born", "born")}, None) for name, design in designs.items()}
    for model in found.values():
        model.network.eval()
    return found


def test_each_encoder_reads_its_part_of_the_tree(models):
    def read(name, instance):
        return [models[name].tokenizer.id_to_token(id) for id in models[name].reader.arrays(instance)["tokens"][:, 0]]

    assert read("path", BORN) == ["ada", "born", "town"]
    assert read("path", BORN._replace(head=BORN.tail, tail=BORN.head)) == ["town", "born", "ada"]
    assert read("path", TWO_SENTENCES) == ["ada", "died", "flat", "ely"]
    assert set(read("gcn", BORN)) == {"ada", "was", "born", "in", "the", "old", "town"}
    assert set(read("tree", BORN)) == {*read("gcn", BORN), "very"}


@pytest.mark.parametrize("name", ENCODERS)
def test_a_sentence_does_not_depend_on_its_batch_or_on_saving(models, name, tmp_path):
    bags = [Bag((0, 1), (), (each,)) for each in (BORN, TWO_SENTENCES)]
    together = models[name].classify(bags)
    assert together == pytest.approx(np.concatenate([models[name].classify([bag]) for bag in bags]), abs=1e-5)
    assert together[0] != pytest.approx(together[1], abs=1e-5)
    assert BagModel.load(models[name].save(tmp_path)).classify(bags) == pytest.approx(together, abs=2e-3)


@pytest.mark.parametrize("name", ["gcn", "tree"])
def test_the_shape_of_the_tree_counts(models, name):
    other = parsed(BORN.text, [1, -1, 4, 9, 1, 9, 9, 8, 9, 4], 2, 9)
    first, second = models[name].encode([BORN, other])
    assert not torch.allclose(first, second, atol=1e-5)


@given(st.data(), st.integers(1, 150))
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
def test_any_forest_gives_one_tree_that_holds_both_mentions(models, data, length):
    governors = [data.draw(st.integers(-1, word - 1)) for word in range(length)]
    ends = [data.draw(st.integers(0, length - 1)) for _ in range(2)]
    instance = parsed(" ".join(["zyxqua"] * length), governors, *ends)
    for model in models.values():
        tokens = model.reader.arrays(instance)["tokens"]
        assert (tokens[:, GOVERNOR] < 0).sum() == 1
        assert (tokens[:, 2:4] == 0).any(0).all()
        assert model.encode([instance]).isfinite().all()
