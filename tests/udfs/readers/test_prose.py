import pytest

from factmill.udfs.readers.cleaning.prose import is_prose, raised_text, unwrapped, without_marks


@pytest.mark.parametrize(
    ("before", "raised", "after", "shown"),
    [
        ("born in Tartu", "1", ".", ""),
        ("in 1994", "3", "", ""),
        ("in 2010", "2", "", ""),
        ("in Tartu.", "12, 14–16", " She", ""),
        ("in Tartu.", "2", "A mill", ""),
        ("Ann Marsh", "a,b", "", ""),
        ("Ann Marsh", "†", "", ""),
        ("Ann Marsh", "[note 1]", "", ""),
        ("Ann Marsh", "(2)", "", ""),
        ("of 5 km", "2", "", "²"),
        ("3 × 10", "6", "", "⁶"),
        ("mg kg", "−1", "", "⁻¹"),
        ("dated by ", "14", "C", "¹⁴"),
        ("the 4", "th", "", "th"),
    ],
)
def test_raised_text(before, raised, after, shown):
    assert raised_text(raised, before, after) == shown


def test_written_marks_go_and_powers_stay():
    text = "Ann¹ was born in Tartu[1][2] in 1994³.[a] It has 5 km² [3], 10⁶ mills, x[1] and a [sic] in [T]he name."
    assert (
        without_marks(text) == "Ann was born in Tartu in 1994. It has 5 km², 10⁶ mills, x[1] and a [sic] in [T]he name."
    )


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("Ann Marsh founded Acme.2", True),
        ("Ann Marsh founded Acme.[2]", True),
        ("Ann Marsh runs Acme. © The Mill", True),
        ("© The Mill. Ann Marsh runs Acme.", True),
        ("The bakery uses cookies from Riga.", True),
        ("Ann Marsh, Bo Marsh and Cy Lind founded Acme Mills Ltd", True),
        ("© 2020 The Mill. All rights reserved.", False),
        ("Home News Sport Weather Travel Culture Food Shop", False),
    ],
)
def test_what_may_be_prose_is_kept(line, kept):
    assert is_prose(line, 8) == kept


def test_wrapped_lines_are_joined_and_headings_are_not():
    lines = ["Early Life", "The mill at Riga was built by Ann", "Marsh, who was born in", "Tartu.", "", "Bo", "Cy"]
    assert unwrapped(lines) == ["Early Life", " ".join(lines[1:4]), "Bo", "Cy"]


def test_a_short_line_that_begins_a_sentence_is_joined():
    lines = ["The old mill at Riga was built by Ann", "Marsh in 1994. Bo", "Lind was born in Narva."]
    assert unwrapped(lines) == [" ".join(lines)]
