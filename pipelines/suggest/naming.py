"""From the groups that a user has named to training data, or to a schema file for `teach`."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, islice, starmap, zip_longest
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.udfs.readers import read_table

from ..runtime.outputs import check_output, write_output

GROUPS, TRAINING = "groups.jsonl", "train.jsonl"
MARKS = {".jsonl": rb'\{"number": 1, "pairs": |\{"discovered": true'}
#: In a schema file, the phrases of a relation, and the sentences that are shown beside them.
_PHRASES, _QUOTED = 3, 2


def name_groups(out: str | Path, names: Mapping[int, str]) -> tuple[Path, int, int]:
    """Write training data for the groups in `out`, named by number. Return the file, and its facts and other texts.

    Sentences of the other groups, as many as there are facts, show what the relations are not.
    """
    groups = {number: group["statements"] for number, group in _groups(out, names).items()}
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


def check_schema_file(to: str | Path) -> Path:
    """Return the path for `write_schema`. Such a file is there to be edited, so not even an earlier one is replaced."""
    if Path(to).expanduser().exists():
        raise UsageError(f"{to} is there already. Give --schema another name, or remove it.")
    return check_output(to, {".toml": b""})


def write_schema(out: str | Path, names: Mapping[int, str], to: str | Path) -> int:
    """Write the groups in `out`, named by number, as relations. Return how many there are."""
    groups, by_name = _groups(out, names), defaultdict(list)
    for number, name in names.items():
        by_name[name].append(groups[number])
    write_output(check_schema_file(to), "\n".join(starmap(_table, by_name.items())))
    return len(by_name)


def _table(name: str, groups: list[dict[str, Any]]) -> str:
    phrase, *others = list(dict.fromkeys(_in_turn([group["phrases"] for group in groups])))[:_PHRASES]
    fields = {"phrase": phrase, "phrases": others}
    for number, end in enumerate(("head", "tail")):
        types = sorted({group["types"][number] for group in groups})
        fields[end] = [] if "Other" in types else types
    lines = [f"[{_toml(name)}]", *(f"{key} = {_toml(value)}" for key, value in fields.items() if value)]
    for statement in islice(_in_turn([group["statements"] for group in groups]), _QUOTED):
        lines.append(f"# {_toml(statement['text'])}")
    return "".join(f"{line}\n" for line in lines)


def _toml(value: str | list[str]) -> str:
    """JSON's strings and lists are TOML's, but for one control character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _groups(out: str | Path, names: Mapping[int, str]) -> dict[int, dict[str, Any]]:
    if not Path(out, GROUPS).is_file():
        raise UsageError(f"{out} has no {GROUPS}. Run `factmill discover INPUT --out {out}` first.")
    groups = {group["number"]: group for group in read_table(str(Path(out, GROUPS)))}
    if unknown := names.keys() - groups.keys():
        raise UsageError(f"There is no group {min(unknown)} in {out}, which has {len(groups)}. Check --name.")
    return groups


def _add(examples: dict[str, dict[str, Any]], statement: Mapping[str, str]) -> dict[str, Any]:
    text = statement["text"]
    example = examples.setdefault(text, {"discovered": True, "text": text, "facts": [], "entities": []})
    for end in ("head", "tail"):
        if (entity := {"names": [statement[end]]}) not in example["entities"]:
            example["entities"].append(entity)
    return example


def _in_turn(lists: list[list[Any]]) -> Iterator[Any]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))
