from itertools import islice, product

import pytest

from factmill.models.discovery.meaning import SentenceVectors
from factmill.models.teaching.labels import Claim, Label
from factmill.models.teaching.passages import Pool, passages_in, shortlist
from factmill.models.teaching.wanted import Wanted

EATS = Wanted("eats", ("feeds on",), ("animal",), ("plant",))
NEEDLES = ["Rabbits eat clover and other plants.", "The goats were feeding on thistles."]
SUBJECTS = ["The bank", "A committee", "Our office", "The court", "Her firm", "The union"]
DEEDS = ["signed the lease", "met on Monday", "raised its fees", "moved to Leeds", "lost the vote", "hired a clerk"]
HAY = [f"{who} {did} in {year}." for who, did, year in product(SUBJECTS, DEEDS, range(1990, 2010))]


@pytest.fixture(scope="module")
def embed():
    return SentenceVectors()


def test_a_passage_keeps_the_sentence_that_a_pronoun_needs():
    long, other = (f"{name} {'walked and ' * 16}rested." for name in ("Ada Quill", "Bo Lind"))
    text = f"Heading\n\n{long} She came to Tartu by the night train from Riga. {other} {'Word ' * 200}"
    assert list(passages_in(text)) == [f"{long} She came to Tartu by the night train from Riga.", other]


def test_the_shortlist_finds_passages_by_meaning_in_any_order_beside_random_ones():
    chosen = shortlist([*HAY, *NEEDLES, *NEEDLES], [EATS], 10)
    assert set(chosen[:4]) > set(NEEDLES) and len(set(chosen)) == 10
    assert shortlist([*NEEDLES, *reversed(HAY)], [EATS], 10) == chosen


def test_a_pool_gives_the_nearest_first_and_every_passage_once(embed):
    texts = [*HAY[::10], *NEEDLES]
    drawn = [passage.text for passage in Pool(texts, [EATS], embed, float("inf"), 0).draw({})]
    assert set(drawn[:2]) == set(NEEDLES) and sorted(drawn) == sorted(texts)


def test_a_pool_follows_the_student_and_the_facts_that_were_found(embed):
    pool = Pool([*HAY[::20], *NEEDLES], [EATS], embed, float("inf"), 0)
    assert next(pool.draw({"eats": [HAY[20]]})).text == HAY[20]
    leases = [text for text in pool.texts if "lease" in text]
    others = [text for text in pool.texts if "fees" in text or "clerk" in text]
    pool.take([*leases[:5], *others])
    pool.learn([*(Label(text, (Claim("a", "eats", "b"),)) for text in leases[:5]), *map(Label, others)])
    assert leases[5] in [passage.text for passage in islice(pool.draw({}), 3)]
