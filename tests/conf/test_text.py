import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factmill.conf.errors import UsageError
from factmill.conf.text import decode, read_text

TEXT = "Zoë paid €5 for “Señor”.\r\nShe left.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_saved_forms_give_the_same_text(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


def test_big_endian_utf16():
    assert decode(f"\ufeff{TEXT}".encode("utf-16-be")) == TEXT


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")), st.sampled_from(["utf-8", "utf-16"]))
def test_valid_text_is_never_changed(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_stray_byte_spoils_no_other_line():
    assert decode("Zoë\n".encode() + "café\n".encode("cp1252") + "Łódź".encode()) == "Zoë\ncafé\nŁódź"


def test_a_long_line_is_not_cut_inside_a_character():
    text = "a" + "é€" * 700_000
    assert decode(text.encode()) == text


def test_read_text_names_the_cause(tmp_path):
    with pytest.raises(UsageError, match="No such file"):
        read_text(tmp_path / "missing")
    (tmp_path / "binary").write_bytes(b"\0\1\2")
    with pytest.raises(UsageError, match="not text"):
        read_text(tmp_path / "binary")
