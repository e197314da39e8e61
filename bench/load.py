"""What `load` costs under plain spark-submit, with its 1 GB heap, at one size and at a tenth of it.

python bench/load.py [--records 5000000]
"""

import argparse
import json
import random
import tempfile
from itertools import product
from pathlib import Path

from processes import measure, print_rows

SCRIPT = Path(__file__).parents[1] / "jobs" / "load.py"
SYLLABLES = [a + b for a, b in product("bdfghklmnprstvz", ("a", "e", "i", "o", "u", "an", "el", "or"))]
#: The relation, the words between head and tail, and the tail's type.
RELATIONS = [("P19", "was born in", "Place"), ("P20", "died in", "Place"), ("P108", "worked for", "Organization")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=5_000_000)
    count = parser.parse_args().records
    rows, seconds = [], []
    for size in (count // 10, count):
        with tempfile.TemporaryDirectory() as scratch:
            records = write_records(Path(scratch, "evidence.jsonl"), size)
            cost = measure("spark-submit", SCRIPT, records, "--kb", Path(scratch, "kb"), "--json")
        summary = json.loads(cost.output)
        what = f"{size:,} records: {summary['facts']:,} facts, {summary['entities']:,} entities"
        rows.append((what, f"{cost.seconds:.0f} s, {cost.gigabytes:.1f} GB"))
        seconds.append(cost.seconds)
    print_rows([*rows, ("Ten times the records", f"{seconds[1] / seconds[0]:.1f}x")])


def write_records(path: Path, count: int) -> Path:
    """Write one file of records with sentences, ten to a document. One place is in a tenth of them."""
    chance = random.Random(0)

    def word() -> str:
        return "".join(chance.choices(SYLLABLES, k=3)).title()

    people = [f"{word()} {word()}" for _ in range(count // 25)]
    others = {"Place": [word() for _ in range(count // 250)]}
    others["Organization"] = [f"{word()} Works" for _ in range(count // 250)]
    with path.open("w") as file:
        for at in range(count):
            relation, words, kind = RELATIONS[0] if at % 10 == 0 else chance.choice(RELATIONS)
            head, tail = chance.choice(people), "Hubbington" if at % 10 == 0 else chance.choice(others[kind])
            record = {"document": f"d{at // 10}", "sentence": f"{head} {words} {tail} in {1800 + at % 199}."}
            record |= {"head": head, "head_type": "Person", "relation": relation, "tail": tail, "tail_type": kind}
            file.write(json.dumps(record) + "\n")
    return path


if __name__ == "__main__":
    main()
