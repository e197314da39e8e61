"""What a refresh costs against the size of the change and of the base. Every figure is of one `factmill` command."""

import argparse
import json
import tempfile
from pathlib import Path

from load import write_records
from processes import measure, print_rows

#: The documents that `write_records` makes have so many records each.
PER_DOCUMENT = 10


def load(records: Path, kb: Path) -> float:
    return measure("factmill", "load", records, "--kb", kb, "--source", "all").seconds


def size(kb: Path) -> dict[Path, int]:
    return {path: path.stat().st_size for path in kb.rglob("*") if path.is_file()}


def edited(records: Path, documents: int, town: str) -> Path:
    """Write a file with the first documents, each with another birthplace."""
    changed = records.with_name(f"{town}.jsonl")
    with records.open() as lines, changed.open("w") as file:
        for at, line in zip(range(documents * PER_DOCUMENT), lines, strict=False):
            file.write(line if at % PER_DOCUMENT else json.dumps(json.loads(line) | {"tail": town}) + "\n")
    return changed


def costs(count: int, folder: Path) -> dict[str, float]:
    records, kb = write_records(folder / "evidence.jsonl", count), folder / "kb"
    found = {"build": load(records, kb), "nothing": load(records, kb)}
    before = size(kb)
    found["one"] = load(edited(records, 1, "Elsewhere"), kb)
    found["written"] = sum(bytes for path, bytes in size(kb).items() if path not in before) / sum(before.values())
    found["share"] = load(edited(records, count // PER_DOCUMENT // 100, "Yonder"), kb)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=5_000_000)
    count = parser.parse_args().records
    with tempfile.TemporaryDirectory() as small_folder, tempfile.TemporaryDirectory() as large_folder:
        small, large = costs(count // 100, Path(small_folder)), costs(count, Path(large_folder))

    def against_small(name: str) -> str:
        return f"{large[name]:.0f} s, {large[name] / small[name]:.2f}x"

    beyond_start = (large["share"] - small["one"]) / large["build"]
    print_rows(
        [
            (f"A build of {count:,} records, against a hundredth", against_small("build")),
            ("Nothing changed", against_small("nothing")),
            ("One document changed", against_small("one")),
            ("    the share of the base that it writes", f"{large['written']:.2%}"),
            ("1% changed; beyond one in the small base, of the build", f"{large['share']:.0f} s, {beyond_start:.1%}"),
        ]
    )


if __name__ == "__main__":
    main()
