from collections import Counter
from random import Random

import pyarrow as pa
import pytest

from factmill.pipelines.runtime import keys
from factmill.pipelines.store import layers
from factmill.pipelines.store.arrow import arrow_schema
from factmill.pipelines.store.layers import Change, Table, net_change
from factmill.pipelines.store.layout import Store
from factmill.pipelines.store.local import LocalTable

SCHEMA = "name string, size long"


def counted(frame):
    return Counter(map(tuple, frame.select("name", "size").collect()))


def without_spark(table, folder):
    files = {layer: sorted((folder / layer.folder).glob("part-*")) for layer in table.layers}
    with_tombstones = [path for layer in files if layer.tombstones for path in files[layer]]
    local = LocalTable([path for own in files.values() for path in own], with_tombstones, arrow_schema(SCHEMA))
    found = (
        local.dataset().to_table(),
        local.find({}, ["name", "size"]),
        local.find({"name": pa.array(["n1"])}, ["size"]),
    )
    return [Counter(zip(*rows.select(["size"]).to_pydict().values(), strict=True)) for rows in found]


def test_a_table_has_the_rows_of_its_changes_in_few_layers(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "SMALL_LAYER", 0)
    random, held = Random(1), Counter({(f"n{at % 20}", at % 3): 2 for at in range(60)} | {(None, 7): 1})
    table = Table(Store(spark, tmp_path), SCHEMA, order="name").rewritten(
        spark.createDataFrame([*held.elements()], SCHEMA), "1", 1
    )
    states = [(table, held)]
    for run, names in enumerate([["n1", "n2", "n3", "n4"], ["n1"], ["n2"], ["n1", "n5", "n6"]], 2):
        new = [(name, random.randrange(5)) for name in names for _ in range(3)]
        rows = net_change(table.rows.where(keys.is_in("name", names)), spark.createDataFrame(new, SCHEMA))
        before, held = held, Counter({row: n for row, n in held.items() if row[0] not in names}) + Counter(new)
        change = Change(rows.localCheckpoint(), ((before - held) + (held - before)).total())
        table = table.changed(change, str(run), run)
        states.append((table, held))
        shown = Counter((size,) for name, size in held.elements() if name)
        assert without_spark(table, tmp_path) == [shown, shown, Counter((s,) for n, s in held.elements() if n == "n1")]
        assert table.size == held.total()
    assert counted(table.rows) == held
    assert [len(state.layers) for state, _ in states] == [1, 2, 2, 3, 2]

    (older, was), compacted = states[2], states[2][0].compacted("compacted")
    assert [*map(counted, table.since(older))] == [was - held, held - was]
    moved = table.moved_onto(older, compacted, "moved")
    assert (counted(moved.rows), moved.layers[0].folder) == (held, "compacted")


@pytest.mark.parametrize("few", [1, 100])
def test_keys_find_any_text_whether_they_are_few_or_many(spark, monkeypatch, few):
    monkeypatch.setattr(keys, "FEW", few)
    texts = ["plain", "it's \\ ${env:HOME} \0 é", ""]
    rows = spark.createDataFrame(
        [*((text, None) for text in texts), ("no", "plain"), ("no", "no")], "a string, b string"
    )
    found = keys.Keys(spark.createDataFrame([(text,) for text in texts], "value string"))
    assert (found.among(rows, "a").count(), found.among(rows, "a", "b").count()) == (3, 4)
