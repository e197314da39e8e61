"""Hide five relations at a time from known facts, and count how many `factmill discover` brings back.

The documents are JSON Lines; the facts are a table of head, relation and tail that hold in them. A hidden relation is
back if it is the commonest, hidden or not, among the true pairs of one of the first 20 groups that fit nothing known,
and holds for at least half of those pairs and for at least five. Each group brings back one relation at most.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from factmill.conf.schema import wikidata_schema
from factmill.conf.settings import load_settings
from factmill.models.discovery.meaning import PhraseVectors
from factmill.models.records import Document
from factmill.pipelines.suggest.discover import find_groups, is_relation, name_key, pair_of
from factmill.udfs.prediction import predict
from factmill.udfs.readers import read_inputs, read_table

HIDDEN, TOP, COMMON, DRAWS = 5, 20, 20, 10


def open_records(documents: Path, kept: Path | None) -> list[dict]:
    if kept and kept.exists():
        return json.loads(kept.read_text())
    rows = read_inputs([str(documents)], load_settings().read)
    records = predict((Document(row.id, row.text) for row in rows if row.outcome == "document"), "open")
    if kept:
        kept.write_text(json.dumps(records))
    return records


def brought_back(
    records: list[dict], truth: dict[tuple[str, str], set[str]], hidden: list[str], embed
) -> dict[str, str]:
    known = {pair: rest for pair, relations in truth.items() if (rest := relations - set(hidden))}
    schema = {id: relation for id, relation in wikidata_schema().items() if id not in hidden}
    back = {}
    for group in [group for group in find_groups(records, known, schema, embed) if not group.fits][:TOP]:
        true = [truth[pair] for pair in map(pair_of, group.statements) if pair in truth]
        counts = Counter(relation for relations in true for relation in sorted(relations))
        for relation, count in counts.most_common(1):
            if relation in hidden and count >= max(5, len(true) / 2):
                back.setdefault(relation, f'{group.number}. "{group.phrases[0]}"')
    return back


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("facts")
    parser.add_argument("--hide", nargs="+", help="relations to hide, in place of the commonest and random draws")
    parser.add_argument("--cache", type=Path, help="keep the extracted records in this file, for another run")
    arguments = parser.parse_args()
    truth, counts = defaultdict(set), Counter()
    for row in read_table(arguments.facts):
        truth[name_key(row["head"]), name_key(row["tail"])].add(row["relation"])
        counts[row["relation"]] += 1
    records = list(filter(is_relation, open_records(arguments.documents, arguments.cache)))
    common, chance = [relation for relation, _ in counts.most_common(COMMON)], random.Random(0)
    draws = [common[:HIDDEN], common[HIDDEN : 2 * HIDDEN], *(chance.sample(common, HIDDEN) for _ in range(DRAWS))]
    cached = cache(PhraseVectors())

    def embed(phrases):
        return cached(tuple(phrases))

    for hidden in [arguments.hide] if arguments.hide else draws:
        back = brought_back(records, truth, hidden, embed)
        print(f"{len(back)} of {len(hidden)}:", ", ".join(f"{id} {back.get(id, 'missed')}" for id in hidden))


if __name__ == "__main__":
    main()
