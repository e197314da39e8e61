"""Labelled examples from a file, or from the files of a folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factmill.conf.errors import UsageError
from factmill.conf.text import read_text, to_text
from factmill.models.extractors.bag.labelled import gids_record
from factmill.models.training.examples import Example
from factmill.models.training.formats import read_examples, semeval_records

from . import read_table

#: The word that marks each part's files in a folder, as in val_triples.json or TRAIN_FILE.TXT.
_PARTS = {"train": "train|training", "validation": "val|valid|validation|dev", "test": "test|evaluate"}
_SEMEVAL = re.compile(r'\s*\d+\t".*<e[12]>')
_GIDS = re.compile(r"(?:[^\t\n]+\t){5}.*###END###")


def data_path(path: Path, architecture: str) -> Path:
    """A folder may hold another, named after an architecture, with the data in the form that suits that one."""
    return path / architecture if (path / architecture).is_dir() else path


def find_part(path: Path, part: str) -> Path | None:
    """Return the one file of a folder that holds this part, if there is one."""
    word = re.compile(rf"(?<![a-z])(?:{_PARTS[part]})(?![a-z])", re.IGNORECASE)
    files = sorted(file for file in path.glob("[!.]*") if file.is_file() and word.search(file.name))
    if len(files) > 1:
        raise UsageError(f"Both {files[0]} and {files[1]} look like the {part} data. Give the file itself.")
    return files[0] if files else None


def read_part(path: Path, part: str) -> tuple[list[Example], str]:
    """Return the examples in a file, or in a folder's file for this part, and that file's name."""
    file = find_part(path, part) if path.is_dir() else path
    if file is None:
        raise UsageError(f"No file in {path} has {part} in its name. Give the file itself.")
    if not file.exists():
        raise UsageError(f"There is no file or folder {file}. Check the path.")
    return read_examples(_records(file), str(file)), str(file)


def _records(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with path.open("rb") as file:
            head = to_text(file.read(1 << 16))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if _SEMEVAL.match(head):
        yield from semeval_records(read_text(path))
    elif _GIDS.match(head):
        for number, line in enumerate(read_text(path).split("\n"), 1):
            try:
                yield from [gids_record(line)] if line.strip() else ()
            except ValueError as error:
                raise UsageError(f"{path}, line {number}: {error}. Mend or remove the line.") from error
    else:
        yield from read_table(path)
