import pytest

from factmill.models.resolution.spelling import without_marks


@pytest.mark.parametrize(
    "text", ["B-", "-5", "C++", "km²", "AT&T", "R&D;", "B♭", "I ♥ NY", "🙂", "---", "Yahoo!", "Rolls-Royce", "A&notes;"]
)
def test_what_is_part_of_a_name_stays(text):
    assert without_marks(text) == text


@pytest.mark.parametrize("text", ["Orsk-", "Orsk —", "• Orsk", "Orsk¹", "Orsk 👩‍🚀", "Orsk™ -", "&#79;rsk", "Orsk(TM)"])
def test_stray_marks_go(text):
    assert without_marks(text) == "Orsk"
