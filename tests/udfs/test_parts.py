from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.udfs.parts import PART_BYTES, cut
from factmill.udfs.prediction import predict

PIECES = ["The rain fell. ", "Zoë sang.\n\n", "word ", "x", "🎉", " " * 7]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.integers(0, 60_000)), max_size=4))
def test_the_parts_are_the_whole_text_and_as_many_as_its_size_says(runs):
    text = "".join(piece * count for piece, count in runs)
    parts = [text[start:end] for start, end in cut(text)]
    assert "".join(parts) == text
    assert len(parts) == max(1, -(-len(text.encode()) // PART_BYTES))
    assert all(parts[1:])


def test_a_part_begins_at_a_paragraph_or_else_at_a_sentence():
    for separator, opening in (("\n\n", "Ada"), (" ", "Then")):
        text = f"Ada sang.{' Then the rain fell.' * 50}{separator}" * 250
        [_, (start, _)] = cut(text)
        assert text[start:].startswith(opening)


def test_a_later_parts_spans_are_those_of_the_whole_text():
    text = "Odile Brancourt was born in Nantes." + " " * PART_BYTES + "\n\nZoë Quill was born in Leeds."
    births = [record for record in predict([text, ""]) if record["relation"] == "P19"]
    assert [text[slice(*record["tail_span"])] for record in births] == ["Nantes", "Leeds"]
    assert text[slice(*births[1]["sentence_spans"][0])] == "Zoë Quill was born in Leeds."
