import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.pipelines.explore.unmatched import only_in

SCHEMA = pa.schema({"a": pa.string(), "b": pa.string(), "size": pa.int64(), "new": pa.bool_()})
texts = st.sampled_from([None, "", "\0", "a", "abcdefgh", "abcdefgh\0", "abcdefghi", "Zoë 😀 and a longer text"])
row = st.fixed_dictionaries(
    {"a": texts, "b": texts, "size": st.sampled_from([None, 0]), "new": st.none() | st.booleans()}
)


@given(*[st.lists(row, max_size=8)] * 3)
@settings(derandomize=True, database=None, deadline=None)
def test_the_rows_that_the_other_lacks(shared, left, right):
    first, second = left + shared, shared + right
    sliced = pa.Table.from_pylist(right + first, SCHEMA)[len(right) :]
    found = only_in(sliced, pa.Table.from_pylist(second, SCHEMA), SCHEMA.names)
    assert found[0].to_pylist() == [each for each in first if each not in second]
    assert found[1].to_pylist() == [each for each in second if each not in first]
