import ctypes
import io

import docx
import pypdfium2 as pdfium


def pdf(*pages):
    """Return a PDF with each page's lines. A page of None is a picture."""
    document = pdfium.PdfDocument.new()
    for lines in pages:
        page = document.new_page(600, 800)
        if lines is None:
            image = pdfium.PdfImage.new(document)
            image.set_bitmap(pdfium.PdfBitmap.new_native(8, 8, pdfium.raw.FPDFBitmap_Gray))
            page.insert_obj(image)
        for number, line in enumerate(lines or ()):
            text = pdfium.raw.FPDFPageObj_NewTextObj(document, b"Helvetica", 10)
            wide = ctypes.cast(ctypes.c_char_p(f"{line}\0".encode("utf-16-le")), pdfium.raw.FPDF_WIDESTRING)
            pdfium.raw.FPDFText_SetText(text, wide)
            pdfium.raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 50, 750 - 14 * number)
            pdfium.raw.FPDFPage_InsertObject(page, text)
        page.gen_content()
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def test_a_pdf_gives_whole_sentences_without_its_margins(read):
    first = ["Early Life", "Zoë Marsh was born in Tartu, where her father was a well", "known miller. She then foun-"]
    first += ["ded a firm, and in the spring of 1990 she moved with it to"]
    second = ["Riga in Latvia.", "1990 12 14", "She lives there with her husband and their three children."]
    document, scanned = read("a.pdf", pdf(["Mill Report", *first, "1"], ["Mill Report", *second, "2"], None))
    assert document.text == (
        "Zoë Marsh was born in Tartu, where her father was a well known miller. She then founded a firm, and in the "
        "spring of 1990 she moved with it to Riga in Latvia.\n\n"
        "She lives there with her husband and their three children."
    )
    assert (document.id, scanned.position, scanned.outcome) == ("a.pdf", "page 3", "skipped")


def test_a_scanned_pdf_is_unreadable(read):
    [row] = read("a.pdf", pdf(None))
    assert row.outcome == "unreadable" and "OCR" in row.reason


def test_word(read):
    document = docx.Document()
    document.add_heading("Zoë Marsh", 0)
    document.add_heading("Early life", 1)
    paragraph = document.add_paragraph("Zoë Marsh was\tborn in ")
    for change, place in ("del", "Riga."), ("ins", "Tartu."):
        paragraph._p.append(docx.oxml.OxmlElement(f"w:{change}"))
        paragraph._p[-1].append(paragraph.add_run(place)._r)
    document.add_table(1, 1).cell(0, 0).text = "She won a prize."
    document.add_paragraph("She founded Acme.")
    data = io.BytesIO()
    document.save(data)
    [row] = read("a.docx", data.getvalue())
    assert (row.id, row.title, row.text) == ("a.docx", "Zoë Marsh", "Zoë Marsh was born in Tartu.\n\nShe founded Acme.")
