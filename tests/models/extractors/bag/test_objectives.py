import pytest
import torch

from factmill.conf.schema import Relation
from factmill.conf.settings import load_settings
from factmill.models.extractors.bag.batches import Batches
from factmill.models.extractors.bag.data import Bag, Instance
from factmill.models.extractors.bag.model import BagModel
from factmill.models.extractors.bag.objectives import Adversarial, Plain, Selector


def said(words):
    return Instance(f"Ada {words} Ely", (0, 3), (len(words) + 5, len(words) + 8))


BORN, VISITED = said("was born in"), said("once visited")
#: The last bag's label is wrong, as distant supervision would have it.
BAGS = [
    *[Bag((0, 1), ("born",), (BORN,))] * 6,
    *[Bag((0, 2), (), (VISITED,))] * 20,
    Bag((0, 3), ("born",), (VISITED,)),
]


@pytest.fixture
def model():
    torch.manual_seed(0)
    design = load_settings(["classifier.encoder=pcnn"]).classifier
    return BagModel.start(design, {"born": Relation("born", "born")}, None)


@pytest.fixture
def batch(model):
    return next(iter(Batches(model, BAGS, 4, len(BAGS), 0)))


def test_the_perturbation_raises_the_loss(model, batch):
    plain, perturbed = (objective(model.network).eval()(batch) for objective in (Plain, Adversarial))
    assert perturbed > plain * 1.001


def test_the_selector_learns_to_leave_out_a_wrongly_labelled_sentence(model, batch):
    selector = Selector(model.network)
    optimizer = torch.optim.Adam(selector.parameters(), 3e-3)
    for _ in range(300):
        selector(batch).backward()
        optimizer.step()
        optimizer.zero_grad()
    selector.eval()
    tokens = [torch.from_numpy(model.reader.arrays(each)["tokens"])[None] for each in (BORN, VISITED)]
    keeps = [selector.policy(model.network.encoder(model.network.embeddings[t[..., 0]], t)).sigmoid() for t in tokens]
    assert keeps[0] > 0.9 > 0.1 > keeps[1]
    assert model.classify(BAGS[-1:]) < 0.02
