"""From the groups that a user has named to training data."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.udfs.readers import read_table

from ..runtime.outputs import check_output, write_output

GROUPS, TRAINING = "groups.jsonl", "train.jsonl"
MARKS = {".jsonl": rb'\{"number": 1, "pairs": |\{"discovered": true'}


def name_groups(out: str | Path, names: Mapping[int, str]) -> tuple[Path, int, int]:
    """Write training data for the groups in `out`, named by number. Return the file, and its facts and other texts.

    Sentences of the other groups, as many as there are facts, show what the relations are not.
    """
    if not Path(out, GROUPS).is_file():
        raise UsageError(f"{out} has no {GROUPS}. Run `factmill discover INPUT --kb DIR --out {out}` first.")
    groups = {group["number"]: group["statements"] for group in read_table(str(Path(out, GROUPS)))}
    if unknown := names.keys() - groups.keys():
        raise UsageError(f"There is no group {min(unknown)} in {out}, which has {len(groups)}. Check --name.")
    path = check_output(Path(out, TRAINING), MARKS)
    examples: dict[str, dict[str, Any]] = {}
    for number, relation in names.items():
        for statement in groups[number]:
            example = _add(examples, statement)
            example["facts"].append({"head": statement["head"], "relation": relation, "tail": statement["tail"]})
    facts, stating = sum(len(groups[number]) for number in names), len(examples)
    stated = {(statement["document"], statement["tail"]) for number in names for statement in groups[number]}
    others = _in_turn([statements for number, statements in groups.items() if number not in names])
    # A sentence that has such a tail may be a named statement over again, with its pronoun left in.
    unrelated = (
        each for each in others if not any(id == each["document"] and tail in each["text"] for id, tail in stated)
    )
    for statement in islice(unrelated, facts):
        _add(examples, statement)
    write_output(path, "".join(f"{json.dumps(example, ensure_ascii=False)}\n" for example in examples.values()))
    return path, facts, len(examples) - stating


def _add(examples: dict[str, dict[str, Any]], statement: Mapping[str, str]) -> dict[str, Any]:
    text = statement["text"]
    example = examples.setdefault(text, {"discovered": True, "text": text, "facts": [], "entities": []})
    for end in ("head", "tail"):
        if (entity := {"names": [statement[end]]}) not in example["entities"]:
            example["entities"].append(entity)
    return example


def _in_turn(lists: list[list[dict[str, str]]]) -> Iterator[dict[str, str]]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))
