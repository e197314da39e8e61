"""Time `show`, `path` and `view` on a made-up graph with hubs, written directly as Parquet, and the page's frames."""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from diff import BASE, texts, write_table
from playwright.sync_api import sync_playwright

from factmill.pipelines import tables

FLAGS = ["--no-first-run"]
FLAGS += [f"--disable-{name}" for name in ("gpu", "quic", "background-networking", "component-update", "sync")]
#: The milliseconds between frames while the view is zoomed in and out.
FRAMES = """async () => {
    const times = [], zoom = graph.zoom();
    for (let frame = 0; frame <= 60; frame++) {
        graph.zoom(zoom * (1 + Math.abs(30 - frame) / 10));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""
QUESTIONS = {
    "show, an ordinary entity": ["show", "vessel 900"],
    "show, the largest hub": ["show", "vessel 1"],
    "show, a misspelt name": ["show", "vesel 900"],
    "path, two small entities": ["path", "vessel 30001", "vessel 30002"],
    "path, to the largest hub": ["path", "vessel 30001", "vessel 1"],
    "path, two hubs": ["path", "vessel 2", "vessel 1"],
}


def write_base(kb: Path, size: int) -> None:
    """Publish `size` facts with a sentence each. A vessel's share of the tails falls with its number."""
    chance, entities = np.random.default_rng(0), size // 3
    ids = pa.array([chance.bytes(10).hex() for _ in range(entities)])
    names = texts(np.arange(entities), "Vessel ")
    heads, tails = chance.integers(entities, size=size), (entities ** chance.random(size)).astype(int)
    key = {"head_id": ids.take(heads), "relation": texts(np.arange(size) % 40, "P"), "tail_id": ids.take(tails)}
    key["confidence"] = chance.uniform(0.8, 1, size)
    sentences = texts(np.arange(size), "The vessel sailed from Skarvik to Bergen with its cargo, on voyage ")
    said = {"source": pa.repeat("people", size), "document": pa.repeat("d1", size), "sentence": sentences}
    named = {"id": ids, "name": names, "aliases": pa.ListArray.from_arrays(np.arange(entities + 1), names)}
    shutil.unpack_archive(BASE, kb)
    folders = {table: f"graphs/2/{table}" for table in ("entities", "facts", "support")}
    write_table(kb / folders["entities"], tables.ENTITIES, named | {"type": pa.repeat("Product", entities)})
    write_table(kb / folders["facts"], tables.FACTS, key | dict.fromkeys(("weight", "documents"), pa.repeat(1, size)))
    write_table(kb / folders["support"], tables.SUPPORT, key | said | {"status": pa.repeat("asserted", size)})
    manifest = json.loads((kb / "versions/1.json").read_text())
    summary = manifest["summary"] | {"facts": size, "entities": len(np.union1d(heads, tails))}
    (kb / "versions/2.json").write_text(json.dumps(manifest | {"version": 2, "folders": folders, "summary": summary}))


def factmill(*arguments: str | Path) -> float:
    """Return the seconds that a command takes."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "factmill.jobs.cli", *arguments], capture_output=True, text=True)
    assert done.returncode == 0 or "Did you mean" in done.stderr, done.stderr
    return time.perf_counter() - start


def time_page(path: Path) -> tuple[float, float]:
    """Return the seconds until the layout rests, and the median seconds of a frame, drawn without a GPU."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page, start = browser.new_page(), time.perf_counter()
        page.goto(path.as_uri(), timeout=0)
        page.wait_for_selector("body[data-settled]", timeout=0)
        return time.perf_counter() - start, median(page.evaluate(FRAMES)) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=5_000_000, help="100,000 or more")
    size = parser.parse_args().facts
    with TemporaryDirectory() as scratch:
        kb, page = Path(scratch, "kb"), Path(scratch, "graph.html")
        write_base(kb, size)
        times = {name: median(factmill(*words, "--kb", kb) for _ in range(3)) for name, words in QUESTIONS.items()}
        times["view"] = factmill("view", "--kb", kb, "--to", page)
        times["page, until it rests"], times["page, one frame"] = time_page(page)
    print(f"{size:,} facts, in seconds")
    for name, seconds in times.items():
        print(f"{name:<30}{seconds:>8.3f}")


if __name__ == "__main__":
    main()
