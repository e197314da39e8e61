import pytest

from factmill.conf.errors import UsageError
from factmill.pipelines.inputs.overrides import read_overrides


def test_as_a_spreadsheet_saves_it(tmp_path):
    text = "Action;Head;Relation;Tail\r\nSame ;Bombay;;Mumbai\r\n;;;\r\ndrop;Zoë Oll;spouse;Tom Oll\r\n"
    (tmp_path / "o.csv").write_bytes(text.encode("cp1252"))
    assert read_overrides(tmp_path / "o.csv") == [
        ("same", "Bombay", "", "Mumbai", "", "", "line 2"),
        ("drop", "Zoë Oll", "spouse", "Tom Oll", "", "", "line 4"),
    ]


def test_a_row_that_the_page_saved(tmp_path):
    (tmp_path / "o.csv").write_text("action,name,relation,other,document,to,reason\nreplace,'=A,x,'Til Dawn,7,y,why\n")
    assert read_overrides(tmp_path / "o.csv") == [("replace", "=A", "x", "'Til Dawn", "7", "y", "line 2")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("action,name,other\nmerge,A,B\n", "line 2: the action is 'merge'"),
        ("action,name,other\nsame,A,\n", "needs both"),
        ("action,name,other\ndrop,A,B\n", "needs a relation"),
        ("same,A,B\nsame,C,D\n", "name them action"),
        ("action,name,relation,other\nreplace,A,spouse,B\n", "column called to"),
        ("action,name,other,document\nsame,A,B,d1\n", "holds in every document"),
        ("same,A,B\n", "name them action"),
        ("action,name,other\nsame,Ada,Bo\nsame,Cy,Bo\ndifferent,ada,Cy\n", "line 4: 'ada' and 'Cy' differ here"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "o.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_overrides(tmp_path / "o.csv")
