"""The model card: a README that says what a model was trained on and how well it does."""

import re
from collections.abc import Sequence
from typing import Any

from factmill.conf.schema import Schema

_MARKUP = re.compile(r"[\\`*_\[\]<>|&]")


def model_card(summary: dict[str, Any], schema: Schema, command: str) -> str:
    """`summary` is what `factmill train --json` prints."""
    scores = summary["validation"]
    about = [
        ("Architecture", summary["architecture"]),
        ("Started from", summary["base"] or "the architecture's default"),
        ("Examples", f"{summary['examples']:,} to train on, {summary['validation_examples']:,} for validation"),
        ("Last run", f"{summary['seconds']:,.0f} s on {summary['hardware']}"),
    ]
    if teaching := summary.get("teaching"):
        about.append(("Labels", f"{teaching['passages']:,} passages, model-labelled by {teaching['teacher']}"))
    if scores:
        figures = f"precision {scores['precision']}, recall {scores['recall']}, F1 {scores['f1']}"
        about.append((f"Validation, at confidence {scores['threshold']}", figures))
    by_relation = scores["relations"] if scores else {}
    relations = [
        (id, schema[id].label, f"{count:,}", by_relation[id]["f1"] if id in by_relation else "")
        for id, count in summary["relations"].items()
    ]
    kept = summary["kept_relations"]
    limits = [
        "It has been measured only on text like its training data." if scores else "It has not been measured.",
        *(["Validation also chose the checkpoint, so expect a little less on new text."] if scores else []),
        *(["Its scores are agreement with its teacher, whose labels hold mistakes."] if scores and teaching else []),
        "Its licence follows from those of its data and its starting point. The default model's is CC BY-SA 4.0.",
        *summary["warnings"],
    ]
    parts = [
        "---\nlanguage: en\nlibrary_name: factmill\ntags: [relation-extraction]\n---",
        "# A factmill relation extractor",
        "Use it with `factmill extract DOCUMENTS --kb kb --model FOLDER`. It was made by:",
        "    " + " ".join(command.splitlines()),
        _table(("", ""), about),
        "## Relations",
        _table(("Id", "Label", "Facts in training", "Validation F1"), relations),
        *([f"It also keeps {kept:,} relations of the model that it started from."] if kept else []),
        "## Limits",
        "\n".join(f"- {_plain(limit)}" for limit in limits),
    ]
    return "\n\n".join(parts) + "\n"


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in (header, ["---"] * len(header), *rows))


def _plain(value: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
