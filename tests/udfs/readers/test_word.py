import io
from zipfile import ZipFile

import docx
import pytest

SPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
STYLES = """
<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Kapitel"><w:name w:val="Kapitel"/><w:basedOn w:val="berschrift1"/></w:style>
<w:style w:styleId="Geheim"><w:name w:val="Geheim"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Platzhaltertext"><w:name w:val="Placeholder Text"/></w:style>
"""
BORN = "Zoë was born in Tartu."


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, style=None):
    return "<w:p>" + (f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>' if style else "") + "".join(runs) + "</w:p>"


def word(*body, notes=""):
    with ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {SPACE}><w:body>{''.join(body)}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {SPACE}>{STYLES}</w:styles>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {SPACE}>{notes}</w:footnotes>")
    return data.getvalue()


@pytest.mark.parametrize(
    "unseen",
    [
        run("Oslo", "<w:vanish/>"),
        run("Oslo", "<w:strike/>"),
        run("Oslo", '<w:dstrike w:val="true"/>'),
        run("Oslo", '<w:rStyle w:val="Geheim"/>'),
        run("Type a town", '<w:rStyle w:val="Platzhaltertext"/>'),
        run("12", '<w:vertAlign w:val="superscript"/>'),
        f"<w:del>{run('Oslo')}</w:del>",
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
        "<w:r><w:br/></w:r>",
    ],
)
def test_only_the_words_that_show_are_in_a_sentence(read, unseen):
    [row] = read("a.docx", word(paragraph(run("Zoë was born in "), unseen, run("Tartu.", '<w:strike w:val="0"/>'))))
    assert row.text == BORN


def test_a_line_break_after_a_label_ends_it(read):
    [row] = read("a.docx", word(paragraph(run("Written for Tom Oll"), "<w:r><w:br/></w:r>", run(BORN))))
    assert row.text == f"Written for Tom Oll\n\n{BORN}"


def test_headings_in_another_language(read):
    clause = "The seller shall deliver the paint to Narva."
    headings = paragraph(run("Zoë"), style="berschrift1"), paragraph(run("Early life"), style="Kapitel")
    [row] = read("a.docx", word(*headings, paragraph(run(BORN)), paragraph(run(clause), style="Kapitel")))
    assert (row.title, row.text) == ("Zoë", f"{BORN}\n\n{clause}")


def test_text_boxes_and_footnotes_stand_apart(read):
    box = f"<w:r><w:pict><w:txbxContent>{paragraph(run('Tom founded Acme.'))}</w:txbxContent></w:pict></w:r>"
    body = paragraph(run("Zoë was born in "), box, run("Tartu."), '<w:r><w:footnoteReference w:id="2"/></w:r>')
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(run(f"This is note {n}."))}</w:footnote>' for n in (1, 2))
    assert read("a.docx", word(body, notes=notes))[0].text == f"{BORN}\n\nTom founded Acme.\n\nThis is note 2."


def test_a_table_gives_its_prose_and_not_its_data(read):
    document = docx.Document()
    document.add_heading("Zoë Marsh", 0)
    document.add_paragraph("Zoë was\tborn in Tartu.")
    for cell, text in zip(document.add_table(1, 3).rows[0].cells, ("Oslo", "12.5", "She won a prize."), strict=True):
        cell.text = text
    document.save(data := io.BytesIO())
    [row] = read("a.docx", data.getvalue())
    assert (row.id, row.title, row.text) == ("a.docx", "Zoë Marsh", f"{BORN}\n\nShe won a prize.")
