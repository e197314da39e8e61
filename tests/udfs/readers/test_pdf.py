import io

import pypdfium2 as pdfium
import pytest

FULL = [
    "The yard grew slowly during its first decade, and most of its work came from the",
    "ferries that crossed the gulf in summer. Its founder, the chemist Zoe Marsh, was born in",
]
REST = "Tartu in 1961 and studied in Riga."
WHOLE = " ".join([*FULL, REST])


def pdf(*pages):
    """Return a PDF with these drawing commands on its pages."""
    font = "<</Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for at, page in enumerate(pages):
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}/Contents {4 + 2 * at} 0 R>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("cp1252")


def block(*lines, x=50, y=700, size=10):
    return f"BT /F {size} Tf {size * 1.25} TL {x} {y} Td " + " T* ".join(f"({line}) Tj" for line in lines) + " ET "


def up(text):
    return f") Tj /F 6 Tf 4 Ts ({text}) Tj /F 10 Tf 0 Ts ("


@pytest.fixture
def kept(read):
    return lambda *pages: read("a.pdf", pdf(*pages))[0].text.split("\n\n")


def test_raised_marks_go_and_powers_stay(kept):
    line = (
        f"Zoe was born in Tartu{up(1)}, on 4{up('th')} May 1961{up('2,3')} on a farm{up('a')} of 5 km{up(2)}.{up('*')}"
    )
    assert kept(block(line)) == ["Zoe was born in Tartu, on 4th May 1961 on a farm of 5 km²."]


NOTE = "Helsinki City Archives hold her letters."
INTERRUPTIONS = {
    "footnote": (block(f"1 {NOTE}", y=60, size=8), "", [NOTE]),
    "footnote in the body's size": (block(f"1 {NOTE}", y=60), "", [NOTE]),
    "footnote with a raised mark": (block(f"{up(1)}{NOTE}", y=60), "", [NOTE]),
    "numbered footnote": (block(f"1. {NOTE}", y=60), "", [NOTE]),
    "caption": ("", block(f"Figure 2: {NOTE}", y=740), [NOTE]),
    "small caption": (block(NOTE, y=400, size=8), "", [NOTE]),
    "page numbers": (block("- 17 -", x=300, y=40), block("Page 18 of 40", y=770), []),
    "page number under the text": (block("12", y=675), "", []),
    "caption under the text": (block(f"Figure 2. {NOTE}", y=675, size=9), "", [NOTE]),
    "footer": (block("Zoe Marsh: a life in paint", y=40), "", ["Zoe Marsh: a life in paint"]),
    "running head": ("", block("Annual Report 2020", y=770), []),
    "stamp": ("BT /F 30 Tf 0.7 0.7 -0.7 0.7 200 300 Tm (This copy is not for sale) Tj ET", "", []),
    "table": ("", "".join(block(cell, x=x, y=y) for y in (760, 748) for x, cell in ((50, "Oslo"), (200, "12"))), []),
}


@pytest.mark.parametrize("name", INTERRUPTIONS)
def test_a_sentence_goes_on_past_what_interrupts_it(kept, name):
    below, above, asides = INTERRUPTIONS[name]
    assert kept(block(*FULL) + below, above + block(REST)) == [WHOLE, *asides]


def test_headings_and_repeated_margins_are_left_out(kept):
    head = block("A report on the mills of the north", y=770)
    first = head + block("Early Life", *FULL, "1")
    assert kept(first, head + block(REST, "She lives there with her husband and their children.", "2")) == [
        WHOLE,
        "She lives there with her husband and their children.",
    ]


LEFT = ["The firm was founded by", "the chemist Zoe Marsh and", "her old friend Tom Peter"]
RIGHT = ["Oll in the small town of", "Narva, where it still makes", "paint for ships and ferries."]


def test_narrow_columns_in_either_stored_order(kept):
    rows = (block(text, x=x, y=700 - 12 * at) for at in range(3) for x, text in ((50, LEFT[at]), (200, RIGHT[at])))
    assert kept(block(*LEFT) + block(*RIGHT, x=200)) == kept("".join(rows)) == [" ".join(LEFT + RIGHT)]


def test_a_page_may_end_at_an_abbreviation(kept):
    lines = [FULL[0], "ferries that crossed the gulf in summer. For many years she worked at the great U.S."]
    assert kept(block(*lines), block("firm Acme.")) == [" ".join([*lines, "firm Acme."])]


def test_a_short_line_in_a_narrow_column(kept):
    lines = ["The chemist founded", "Norvane Materials", "with Tom", "Oll in 1994."]
    assert kept(block(*lines)) == [" ".join(lines)]


def test_a_page_that_lies_on_its_side_and_type_that_is_scaled(kept):
    assert kept(f"0 1 -1 0 800 0 cm {block(*FULL, REST)}") == [WHOLE]
    assert kept(f"10 0 0 10 0 0 cm {block(*FULL, REST, x=5, y=70, size=1)}") == [WHOLE]


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("Rolls-", "Royce", "Rolls-Royce"),
        ("foun-", "dations", "foundations"),
        ("Tartu-", "based", "Tartu-based"),
        ("co-", "founder", "co-founder"),
        ("Mc-", "Donald", "McDonald"),
        ("Stratford-", "upon-Avon", "Stratford-upon-Avon"),
        ("COVID-", "19", "COVID-19"),
        ("ice-", "breaker", "ice-breaker"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(kept, end, start, word):
    assert kept(block(f"She sold an ice-breaker to the {end}", f"{start} people.")) == [
        f"She sold an ice-breaker to the {word} people."
    ]


def test_accents_join_their_letters_and_hidden_words_go(kept):
    page = (
        "BT /F 10 Tf 50 700 Td [(J\xa8)440(urgen Le)440(\xb4)-100(on ran `ls` in )]TJ 3 Tr (Oslo)Tj 0 Tr (Riga.)Tj ET"
    )
    assert kept(page) == ["Jürgen Léon ran `ls` in Riga."]


@pytest.mark.parametrize(
    ("drawn", "colour", "text"),
    [
        ("111 703 m 131 703 l S", 0, "Zoe ran to Riga."),
        ("111 702.5 20 0.6 re f", 0, "Zoe ran to Riga."),
        ("111 699 m 131 699 l S", 0, "Zoe ran to Oslo Riga."),
        ("20 703 m 500 703 l S", 0, "Zoe ran to Oslo Riga."),
        ("", 1, "Zoe ran to Riga."),
        ("110 695 24 15 re f", 1, "Zoe ran to Oslo Riga."),
    ],
)
def test_words_that_are_struck_out_or_white_on_white(kept, drawn, colour, text):
    assert kept(f"{drawn} " + block(f"Zoe ran to ) Tj {colour} g (Oslo ) Tj 0 g (Riga.", x=63)) == [text]


def test_a_mark_that_the_font_raises(read):
    """The text says "1" on the baseline, and the font draws its raised form."""
    font = b"/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[49/onesuperior]>>/ToUnicode 9 0 R"
    letters = b"9 0 obj\n<</Length 37>>\nstream\n1 beginbfchar <31> <0031> endbfchar  \nendstream\nendobj\ntrailer"
    data = pdf(block("Zoe left Tartu1 in 20051.")).replace(b"/Encoding/WinAnsiEncoding", font)
    assert read("a.pdf", data.replace(b"trailer", letters))[0].text == "Zoe left Tartu in 2005."


def test_lines_beside_a_picture_are_short(kept):
    lines = [FULL[0], "ferries. Its founder, the chemist,", "married the painter Anna Maria", "Oll in 1994."]
    assert kept(block(*lines)) == [" ".join(lines)]


def test_references_are_left_out_and_a_great_loss_is_listed(read):
    entries = [
        f"Oll, T. ({year}). The mills of the north and their owners. Tartu: Kraav." for year in range(1990, 1999)
    ]
    page = block("Zoe Marsh was born in Tartu.") + block("References", y=650, size=12) + block(*entries, y=620)
    document, loss = read("a.pdf", pdf(page))
    assert (document.text, document.reason) == ("Zoe Marsh was born in Tartu.", None)
    assert (loss.outcome, loss.id) == ("skipped", "a.pdf") and "most of its text was dropped" in loss.reason


def with_scan(data):
    document = pdfium.PdfDocument(data) if data else pdfium.PdfDocument.new()
    page, image = document.new_page(600, 800), pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.new_native(8, 8, pdfium.raw.FPDFBitmap_Gray))
    page.insert_obj(image)
    page.gen_content()
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def test_scans(read):
    document, scanned = read("a.pdf", with_scan(pdf(block(REST))))
    assert (document.id, document.text, scanned.position, scanned.outcome) == ("a.pdf", REST, "page 2", "skipped")
    [row] = read("a.pdf", with_scan(None))
    assert row.outcome == "unreadable" and "OCR" in row.reason
