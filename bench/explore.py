"""Time `factmill show` and `factmill view` on a made-up graph with hubs, and the page's frames in Chromium."""

import argparse
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

FLAGS = ["--no-first-run"]
FLAGS += [f"--disable-{name}" for name in ("gpu", "quic", "background-networking", "component-update", "sync")]
#: The milliseconds between frames while the view is zoomed in and out.
FRAMES = """async () => {
    const times = [], zoom = graph.zoom();
    for (let frame = 0; frame <= 120; frame++) {
        graph.zoom(zoom * (1 + Math.abs(60 - frame) / 20));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def write_evidence(path: Path, facts: int) -> None:
    """Write one record with a sentence for each fact. A vessel's share of the tails falls with its number."""
    chance, entities = random.Random(0), facts // 3
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(5000)]
    with path.open("w") as file:
        for number in range(facts):
            head, tail = f"Vessel {chance.randrange(entities)}", f"Vessel {int(entities ** chance.random())}"
            sentence = f"{head} {' '.join(chance.choices(words, k=20))} {tail}."
            record = {"document": f"d{number // 20}", "head": head, "relation": chance.choice(words[:40]), "tail": tail}
            print(json.dumps(record | {"sentence": sentence, "confidence": chance.randint(80, 100) / 100}), file=file)


def factmill(*arguments: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run([Path(sys.executable).with_name("factmill"), *arguments], capture_output=True, text=True)
    assert done.returncode == 0 or "Did you mean" in done.stderr, done.stderr
    return time.perf_counter() - start


def time_page(path: Path) -> tuple[float, float]:
    """Return the seconds until the layout rests, and the median seconds of a frame, drawn without a GPU."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page, start = browser.new_page(), time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-settled]", timeout=0)
        return time.perf_counter() - start, median(page.evaluate(FRAMES)) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    facts = parser.parse_args().facts
    with TemporaryDirectory() as scratch:
        evidence, kb, page = (Path(scratch, name) for name in ("evidence.jsonl", "kb", "graph.html"))
        write_evidence(evidence, facts)
        factmill("load", evidence, "--kb", kb)
        names = {"an ordinary entity": "vessel 900", "the largest hub": "vessel 1", "a misspelt name": "vesel 900"}
        times = {
            f"show, {what}": median(factmill("show", name, "--kb", kb) for _ in range(3))
            for what, name in names.items()
        }
        times["view, 5,000 edges"] = factmill("view", "--kb", kb, "--to", page, "--facts", "5000")
        times["page, until it rests"], times["page, one frame"] = time_page(page)
    print(f"{facts:,} facts")
    for name, seconds in times.items():
        print(f"{name:<26}{seconds:>8.3f} s")


if __name__ == "__main__":
    main()
