"""Time `factmill diff` between two made-up versions, written directly as Parquet, of which 1% of the facts differ."""

import argparse
import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from factmill.pipelines import tables
from factmill.pipelines.store.arrow import arrow_schema

#: It has a manifest and a table of documents, and lists no files, so further versions are easily added.
BASE = Path(__file__).parents[1] / "tests" / "pipelines" / "store" / "format-1.zip"


def texts(numbers: np.ndarray, prefix: str) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def ids(numbers: np.ndarray) -> pa.Array:
    """Return ids of the real length, in no order."""
    return texts(numbers * 2_654_435_761 % 10**15 + 10**18, "e")


def write_table(folder: Path, schema: str, columns: dict) -> None:
    size, fields = len(next(iter(columns.values()))), arrow_schema(schema)
    table = pa.table([columns.get(name, pa.nulls(size)) for name in fields.names], schema=fields)
    folder.mkdir(parents=True)
    pq.write_table(table, folder / "part-0.parquet", row_group_size=200_000)


def add_version(kb: Path, number: int, facts: np.ndarray, heavier: np.ndarray, entities: int) -> None:
    """Publish the facts of these numbers, with a second sentence for each of the `heavier`."""

    def columns(numbers: np.ndarray) -> dict:
        key = {"head_id": ids(numbers % entities), "relation": texts(numbers // entities, "P")}
        return key | {"tail_id": ids((numbers * 7919 + 1) % entities), "confidence": 0.8 + numbers % 1999 / 9999}

    folders = {table: f"graphs/{number}/{table}" for table in ("entities", "facts", "support")}
    names, weights = texts(np.arange(entities), "Vessel number "), 1 + np.isin(facts, heavier)
    aliases = pa.ListArray.from_arrays(np.arange(entities + 1), names)
    write_table(
        kb / folders["entities"], tables.ENTITIES, {"id": ids(np.arange(entities)), "name": names, "aliases": aliases}
    )
    write_table(kb / folders["facts"], tables.FACTS, columns(facts) | {"weight": weights, "documents": weights})
    said, sentences = np.r_[facts, heavier], np.r_[facts, -heavier]
    quotes = {"sentence": texts(sentences, "The vessel sailed from Skarvik to Bergen with its cargo, on voyage ")}
    quotes |= {"source": pa.repeat("news", len(said)), "document": texts(sentences // 10, "d")}
    write_table(
        kb / folders["support"], tables.SUPPORT, columns(said) | quotes | {"status": pa.repeat("asserted", len(said))}
    )
    manifest = json.loads((kb / "versions/1.json").read_text())
    manifest |= {"version": number, "folders": folders, "summary": manifest["summary"] | {"facts": len(facts)}}
    (kb / f"versions/{number}.json").write_text(json.dumps(manifest))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=5_000_000)
    size = parser.parse_args().facts
    step, random = size // 300, np.random.default_rng(0)
    numbers = random.permutation(size + step)
    with TemporaryDirectory() as folder:
        kb = Path(folder, "kb")
        shutil.unpack_archive(BASE, kb)
        add_version(kb, 2, numbers[:size], numbers[:0], size // 4)
        add_version(kb, 3, random.permutation(numbers[step:]), numbers[step : 2 * step], size // 4)
        command = [sys.executable, "-m", "factmill.jobs.cli", "diff", "--kb", kb, "--to", Path(folder, "changes.jsonl")]
        print(subprocess.check_output(command, text=True).splitlines()[-1])
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{used.ru_utime + used.ru_stime:.1f} processor seconds, {used.ru_maxrss / 2**20:.1f} GB at most")


if __name__ == "__main__":
    main()
