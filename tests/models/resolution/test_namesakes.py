"""Equal names that are different things."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

TYPES = {
    "P131": ("Place", "Place"),
    "P159": ("Organization", "Place"),
    "P569": ("Person", "Date"),
    "P570": ("Person", "Date"),
    "P108": ("Person", "Organization"),
    "P577": ("Work", "Date"),
}


def fact(document, head, relation, tail, **more):
    types = dict(zip(("head_type", "tail_type"), TYPES[relation], strict=True))
    return {"document": document, "head": head, "relation": relation, "tail": tail, **types, **more}


def born(document, date, **more):
    return fact(document, "John Marsh", "P569", date, **more)


def works(document, firm):
    return fact(document, "John Marsh", "P108", firm)


def heads(resolve, records, overrides=()):
    return [head.label for head, _ in resolve(records, overrides)]


@pytest.mark.parametrize(
    ("containers", "labels"),
    [
        (["Idaho", "Missouri"], ["Norvale (Idaho)", "Norvale (Missouri)"]),
        (["Estonia", "Peru"], ["Norvale (Estonia)", "Norvale (Peru)"]),
        (["Idaho", "the United States"], ["Norvale"] * 2),
        (["Norvale County", "Estonia"], ["Norvale"] * 2),
    ],
)
def test_containers_that_exclude_each_other(resolve, containers, labels):
    assert heads(resolve, [fact(outer, "Norvale", "P131", outer) for outer in containers]) == labels


def test_a_river_may_lie_in_two_states(resolve):
    records = [fact(state, "Norvale River", "P131", state) for state in ("Idaho", "Montana")]
    assert heads(resolve, records) == ["Norvale River"] * 2


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (("P569", "1820"), ("P569", "1950"), 2),
        (("P569", "4 May 1950"), ("P569", "9 June 1950"), 2),
        (("P569", "1950"), ("P570", "1890"), 2),
        (("P569", "1950"), ("P569", "4 May 1950"), 1),
        (("P569", "1950"), ("P569", "1951"), 1),
        (("P569", "1950"), ("P570", "2010"), 1),
    ],
)
def test_dates_that_cannot_both_hold(resolve, first, second, count):
    assert len(set(heads(resolve, [fact("a", "John Marsh", *first), fact("b", "John Marsh", *second)]))) == count


def test_works_of_other_years(resolve):
    records = [fact(year, "Low Water", "P577", year) for year in ("1954", "1955", "2011")]
    assert heads(resolve, records) == ["Low Water (of 1954)"] * 2 + ["Low Water (of 2011)"]


def test_a_use_joins_by_a_tie_and_never_bridges_two(resolve):
    known = [born("old", "1820"), works("old", "Keel Works"), born("young", "1950"), works("young", "Tessel Bank")]
    uses = [works("one", "Tessel Bank"), works("both", "Keel Works"), works("both", "Tessel Bank")]
    labels = heads(resolve, known + uses)
    assert labels[:4] == ["John Marsh (born 1820)"] * 2 + ["John Marsh (born 1950)"] * 2
    assert labels[4:] == ["John Marsh (born 1950)", "John Marsh (in both)", "John Marsh (in both)"]


def test_an_undecided_use_joins_only_a_dominant_namesake(resolve):
    two, use = [born("old", "1820"), born("young", "1950")], works("new", "Keel Works")
    assert heads(resolve, [*two, use])[-1] == "John Marsh (in new)"
    assert heads(resolve, [*two, born("b", "1950"), born("c", "1950"), use])[-1] == "John Marsh (born 1950)"


@pytest.mark.parametrize("doubt", [{"confidence": 0.4}, {"confidence": 0.8}, {"status": "negated"}])
def test_one_doubtful_record_splits_no_well_attested_entity(resolve, doubt):
    records = [*(born(document, "1950") for document in "abc"), born("d", "1820", **doubt)]
    assert heads(resolve, records) == ["John Marsh"] * 4


def test_a_state_after_a_comma_needs_no_record(resolve):
    sentences = {state: f"{state} Mills is based in Paris, {state}." for state in ("Idaho", "Texas")}
    records = [fact(state, f"{state} Mills", "P159", "Paris", sentence=text) for state, text in sentences.items()]
    assert [tail.label for _, tail in resolve(records)] == ["Paris (Idaho)", "Paris (Texas)"]


def test_the_other_places_of_a_document_say_which_is_meant(resolve):
    towns = {"west": ["Portland", "Eugene", "Corvallis"], "east": ["Portland", "Bangor", "Lewiston", "Biddeford"]}
    records = [fact(side, f"{side} {town} Mills", "P159", town) for side, named in towns.items() for town in named]
    labels = [tail.label for _, tail in resolve(records)]
    assert (labels[0], labels[3]) == ("Portland (Oregon)", "Portland (Maine)")


def test_same_makes_namesakes_one(resolve):
    records = [born("old", "1820"), born("young", "1950")]
    assert heads(resolve, records, [["same", "John Marsh", "", "John Marsh"]]) == ["John Marsh"] * 2


documents, confidences = st.sampled_from("abcdef"), st.sampled_from([0.4, 0.8, 1.0])
dates = st.builds(born, documents, st.sampled_from(["1820", "1950", "1951", "4 May 1950"]), confidence=confidences)
jobs = st.builds(works, documents, st.sampled_from(["Keel Works", "Tessel Bank"]))
towns = st.builds(
    fact,
    documents,
    st.sampled_from(["Paris", "Norvale"]),
    st.just("P131"),
    st.sampled_from(["Idaho", "Texas", "France", "US"]),
    confidence=confidences,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(dates | jobs | towns, min_size=1, max_size=12), st.randoms(use_true_random=False))
def test_the_order_of_records_has_no_part(resolve, records, chance):
    found, order = resolve(records), chance.sample(range(len(records)), len(records))
    assert resolve([records[at] for at in order]) == [found[at] for at in order]
    entities = {(entity.id, entity.label) for ends in found for entity in ends}
    assert len(entities) == len(dict(entities)) == len({label for _, label in entities})
