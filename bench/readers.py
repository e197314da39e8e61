"""Each reader's speed, its share of an extract, and its memory on a file ten times the size. Needs python-docx.

The files are written from one set of articles: `--articles` if given, else generated prose. Real files of any format
can be measured beside them, once and in ten copies. Each measurement is one process on one core, without Spark,
in processor time.
"""

import argparse
import bz2
import csv
import gzip
import io
import json
import random
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import textwrap
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import count, cycle, islice
from pathlib import Path

from factmill.conf.settings import load_settings
from factmill.udfs.readers import read_inputs

Articles = list[dict[str, str]]
MENU = "<nav><ul>" + '<li class="entry"><a href="/section">Section</a></li>' * 150 + "</ul></nav>"


def generated() -> Iterator[str]:
    chance = random.Random(0)

    def name() -> str:
        return "".join(chance.choices(["ka", "lo", "mé", "ri", "sun", "tor", "vel", "an"], k=3)).title()

    def sentence() -> str:
        return f"{name()} {name()} was born in {name()} in {chance.randint(1700, 2000)}, and joined the {name()} firm."

    while True:
        yield "\n\n".join(" ".join(sentence() for _ in range(6)) for _ in range(10))


def articles(texts: Iterable[str], size: float) -> Articles:
    found: Articles = []
    for number, text in enumerate(texts):
        found.append({"id": str(number), "title": f"Article {number}", "text": text})
        if (size := size - len(text)) < 0:
            break
    return found


def paragraphs(article: dict[str, str]) -> list[str]:
    return [line for line in article["text"].splitlines() if line]


def linked(paragraph: str, link: str) -> str:
    """Make every twelfth word a link, as in Wikipedia."""
    return " ".join(word if at % 12 < 11 else link.format(word) for at, word in enumerate(paragraph.split()))


def lines(found: Articles) -> bytes:
    return "".join(json.dumps(article) + "\n" for article in found).encode()


def table(found: Articles) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([found[0], *(article.values() for article in found)])
    return text.getvalue().encode()


def parquet(found: Articles) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(found), data, row_group_size=1000)
    return data.getvalue()


def page(article: dict[str, str]) -> bytes:
    body = "".join(f"<p>{linked(escape(text), '<a href=/w>{}</a>')}</p>" for text in paragraphs(article))
    return f"<html><title>{article['title']}</title><body>{MENU}<article>{body}</article>{MENU}".encode()


def archive(found: Articles, kind: str, content_type: str, content: Callable[[dict[str, str]], bytes]) -> bytes:
    def record(id: str, body: bytes) -> bytes:
        head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: http://w/{id}\r\nContent-Type: {content_type}\r\n"
        return gzip.compress(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body + b"\r\n\r\n", 1)

    return b"".join(record(article["id"], content(article)) for article in found)


def dump(found: Articles) -> bytes:
    def wikitext(article: dict[str, str]) -> str:
        note = "<ref>{{cite book|title=A book|year=1990}}</ref>{{citation needed|date=May 2020}}\n\n"
        return escape("".join(linked(text, "[[Page|{}]]") + note for text in paragraphs(article)))

    pages = (f"<page><id>{a['id']}</id><revision><text>{wikitext(a)}</text></revision></page>\n" for a in found)
    return bz2.compress(f"<mediawiki>{''.join(pages)}</mediawiki>".encode())


def docs(found: Articles) -> bytes:
    form = '<doc id="{id}" url="" title="{title}">\n{title}\n\n{text}\n</doc>\n'
    return bz2.compress("".join(form.format(**article) for article in found).encode())


def pdf(article: dict[str, str]) -> bytes:
    import ctypes

    import pypdfium2 as pdfium

    document, raw, data = pdfium.PdfDocument.new(), pdfium.raw, io.BytesIO()
    wrapped = (line for text in paragraphs(article) for line in textwrap.wrap(text, 90))
    while rows := [*islice(wrapped, 50)]:
        sheet = document.new_page(600, 800)
        for number, line in enumerate(rows):
            text = raw.FPDFPageObj_NewTextObj(document, b"Helvetica", 10)
            raw.FPDFText_SetText(text, ctypes.cast(f"{line}\0".encode("utf-16-le"), raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 50, 750 - 14 * number)
            raw.FPDFPage_InsertObject(sheet, text)
        sheet.gen_content()
    document.save(data)
    return data.getvalue()


def word(article: dict[str, str]) -> bytes:
    import docx

    document, data = docx.Document(), io.BytesIO()
    for text in paragraphs(article):
        document.add_paragraph(text)
    document.save(data)
    return data.getvalue()


def mailbox(found: Articles) -> bytes:
    form = "From a@b Mon Jan  6 10:00:00 2020\nFrom: a@b\nMessage-ID: <{id}@b>\nSubject: {title}\n\n{text}\n\n"
    return "".join(form.format(**article) for article in found).encode()


def workbook(found: Articles) -> bytes:
    from openpyxl import Workbook

    book, data = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for cells in [[*found[0]], *([a["id"], a["title"], f"{a['title']}. {a['text']}"] for a in found)]:
        sheet.append(cells)
    book.save(data)
    return as_excel_saves(data)


def as_excel_saves(book: io.BytesIO) -> bytes:
    """Move a workbook's texts from its cells to a table of their own."""
    from openpyxl.xml.constants import SHARED_STRINGS

    with zipfile.ZipFile(book) as packed:
        parts = {name: packed.read(name).decode() for name in packed.namelist()}
    cell, sheet, numbers = re.compile('t="inlineStr"><is>(.*?)</is>', re.S), "xl/worksheets/sheet1.xml", count()
    texts = "".join(f"<si>{text}</si>" for text in cell.findall(parts[sheet]))
    parts["xl/sharedStrings.xml"] = f"<sst>{texts}</sst>"
    parts[sheet] = cell.sub(lambda _: f't="s"><v>{next(numbers)}</v>', parts[sheet])
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    return zipped(parts)


def zipped(files: dict[str, str]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, text in files.items():
            packed.writestr(name, text)
    return data.getvalue()


def tarred(found: Articles) -> bytes:
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=1) as packed:
        for article in found:
            entry, text = tarfile.TarInfo(f"{article['id']}.txt"), article["text"].encode()
            entry.size = len(text)
            packed.addfile(entry, io.BytesIO(text))
    return data.getvalue()


#: Formats of which one file holds all the articles, and those of which a folder does.
FILES: dict[str, Callable[[Articles], bytes]] = {
    "jsonl": lines,
    "jsonl.gz": lambda found: gzip.compress(lines(found), 1),
    "json": lambda found: json.dumps(found).encode(),
    "csv": table,
    "parquet": parquet,
    "xlsx": workbook,
    "mbox": mailbox,
    "zip": lambda found: zipped({f"{article['id']}.txt": article["text"] for article in found}),
    "tar.gz": tarred,
    "doc.bz2": docs,
    "xml.bz2": dump,
    "warc.gz": lambda found: archive(found, "resource", "text/html", page),
    "wet.gz": lambda found: archive(found, "conversion", "text/plain", lambda a: f"Title\n{a['text']}".encode()),
}
FOLDERS: dict[str, Callable[[dict[str, str]], bytes]] = {
    "txt": lambda article: article["text"].encode(),
    "md": lambda article: "\n\n".join(linked(text, "[{}](/w)") for text in paragraphs(article)).encode(),
    "html": page,
    "pdf": pdf,
    "docx": word,
}


def write(kind: str, found: Articles, path: Path) -> Path:
    if kind in FILES:
        path.write_bytes(FILES[kind](found))
    elif kind == "delta":
        import pyarrow as pa
        from deltalake import write_deltalake

        write_deltalake(path, pa.Table.from_pylist(found))
    else:
        path.mkdir()
        for article, content in zip(found, cycle(map(FOLDERS[kind], found[:50]))):
            (path / f"{article['id']}.{kind}").write_bytes(content)
    return path


def read_once(path: str) -> None:
    """Print the text's size, the CPU time and this process's peak memory. Imports are left out of the time."""
    settings = load_settings().read
    list(islice(read_inputs([path], settings), 20))
    start = time.process_time()
    size = sum(len(row.text.encode()) for row in read_inputs([path], settings) if row.text)
    seconds = time.process_time() - start
    # getrusage would give the parent's peak, which a child inherits.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    print(size / 1e6, seconds, peak / 1024)


def measure(path: Path) -> list[float]:
    return [*map(float, subprocess.check_output([sys.executable, __file__, "--read", path]).split())]


def model_rate(found: Articles) -> float:
    """Return the MB of text that the default model reads in a second of CPU time."""
    from factmill.models.folder import find_model
    from factmill.models.records import Document
    from factmill.udfs.extraction import extract_documents

    model, settings = find_model(None).bundle(), load_settings().model
    documents = [Document(**article) for article in articles((article["text"] for article in found), 200_000)]
    extract_documents(model, documents[:1], settings, 1, None)
    start = time.process_time()
    extract_documents(model, documents, settings, 1, None)
    return sum(len(document.text.encode()) for document in documents) / 1e6 / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", nargs="*", type=Path, help="further files or folders to measure")
    parser.add_argument("--articles", help="any input, whose documents are written in each format")
    parser.add_argument("--formats", nargs="*", default=[*FILES, "delta", *FOLDERS], help="default: all")
    parser.add_argument("--mb", type=float, default=5, help="text in the smaller file (default: 5)")
    parser.add_argument("--model-rate", type=float, help="the model's MB/s per core (default: measured)")
    parser.add_argument("--read", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.read:
        return read_once(arguments.read)
    given = read_inputs([arguments.articles], load_settings().read) if arguments.articles else None
    texts = cycle(row.text for row in given if row.text) if given else generated()
    small, large = (articles(texts, arguments.mb * 1e6 * scale) for scale in (1, 10))
    rate = arguments.model_rate or model_rate(small)
    print(f"The model reads {rate:.3f} MB of text a second on one core.")
    print(f"{'reader':<22}{'file MB/s':>10}{'text MB/s':>10}{'of extract':>11}{'peak MB':>9}{'at 10x':>8}")

    def report(name: str, *paths: Path) -> None:
        runs = [*map(measure, paths)]
        size, seconds, _ = runs[-1]
        stored = sum(file.stat().st_size for file in [paths[-1], *paths[-1].rglob("*")] if file.is_file()) / 1e6
        speeds = f"{stored / seconds:>10.1f}{size / seconds:>10.1f}{seconds / (seconds + size / rate):>11.1%} "
        print(f"{name[:21]:<22}{speeds}" + "".join(f"{peak:>8.0f}" for *_, peak in runs), flush=True)

    for kind in arguments.formats:
        with tempfile.TemporaryDirectory() as folder:
            report(kind, *(write(kind, found, Path(folder, f"{len(found)}.{kind}")) for found in (small, large)))
    for path in arguments.real:
        with tempfile.TemporaryDirectory() as folder:
            for copy in range(10):
                (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder, f"{copy}-{path.name}"))
            report(path.name, path, Path(folder))
    return None


if __name__ == "__main__":
    main()
