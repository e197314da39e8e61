import bz2
import gzip
import json
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from factmill.conf.settings import load_settings
from factmill.udfs.readers import InputFile, pieces
from factmill.udfs.readers.batches import read_file

SETTINGS = load_settings(["read.english_only=false"]).read
RANDOM = Random(0)
RECORDS = [
    {"id": str(at), "text": f"Zoë won race {RANDOM.getrandbits(RANDOM.randrange(9, 900))}."} for at in range(400)
]
PAGE = "<page><title>T</title><ns>0</ns><id>{id}</id><revision><text>{text} &lt;page&gt;</text></revision></page>\n"
TEXTS = {
    "a.jsonl": "\ufeff" + "\r\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS) + '\n{"id": "cu',
    "wiki_00": "".join('<doc id="{id}" url="u" title="T">\nT\n\n{text}\n</doc>\n'.format(**each) for each in RECORDS),
    "a.xml": f'<mediawiki xmlns="urn:x"><siteinfo/>{"".join(PAGE.format(**each) for each in RECORDS)}</mediawiki>',
}


def in_streams(data):
    return b"".join(bz2.compress(data[at : at + 1777]) for at in range(0, len(data), 1777))


@pytest.fixture
def cut(tmp_path, monkeypatch):
    """Return a function that gives a file's pieces, their rows, and the rows of the whole file."""
    monkeypatch.setattr(pieces, "PIECE", 12_000)

    def read(name, data):
        (tmp_path / name).write_bytes(data)
        file = InputFile("s", str(tmp_path / name), name, len(data))
        found = pieces.cut(file, lambda start, size: data[start : start + size])
        return found, *([row for part in parts for row in read_file(part, None, SETTINGS)] for parts in (found, [file]))

    return read


@pytest.mark.parametrize("pack", [bytes, in_streams])
@pytest.mark.parametrize("name", TEXTS)
def test_pieces_hold_what_the_file_does(cut, name, pack):
    found, rows, whole = cut(name, pack(TEXTS[name].encode()))
    assert (len(found) > 3, sum(row.outcome == "document" for row in whole)) == (True, 400)
    assert [row._replace(position=None) for row in rows] == [row._replace(position=None) for row in whole]
    assert rows[-1].position.endswith(f" from byte {found[-1].piece.start}")


def test_parquet_is_cut_between_row_groups(cut):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(RECORDS), sink, row_group_size=7)
    found, rows, whole = cut("a.parquet", sink.getvalue().to_pybytes())
    assert (len(found) > 3, len(rows), rows) == (True, 400, whole)


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(TEXTS["a.jsonl"].encode()),
        bz2.compress(TEXTS["a.jsonl"].encode()),
        TEXTS["a.jsonl"][1:].encode("utf-16"),
        json.dumps(RECORDS, indent=0).encode(),
    ],
    ids=["gzip", "one stream", "UTF-16", "an array"],
)
def test_other_files_stay_whole(cut, data):
    assert [file.piece for file in cut("a.json", data)[0]] == [None]
