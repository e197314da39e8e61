"""Print a knowledge base's heaviest facts. A published version is Parquet, so this needs no Spark."""

import sys

from factmill import open_version

version = open_version(None, sys.argv[1])
facts = version.dataset("facts").to_table().sort_by([("weight", "descending"), ("confidence", "descending")])
names = {row["id"]: row["name"] for row in version.dataset("entities").to_table(["id", "name"]).to_pylist()}

print(f"\n{'weight':>6}  {'confidence':>10}  fact")
for fact in facts.slice(0, 15).to_pylist():
    relation = version.schema.get(fact["relation"])
    label = relation.label if relation else fact["relation"]
    head, tail = names[fact["head_id"]], names[fact["tail_id"]]
    print(f"{fact['weight']:>6}  {fact['confidence']:>10.2f}  {head} | {label} | {tail}")
