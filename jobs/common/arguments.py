"""The forms of a command's arguments."""

import argparse
from typing import NoReturn

from factmill.conf.errors import UsageError
from factmill.conf.settings import Settings, load_settings

#: The settings that also have a flag of their own, with its placeholder and help.
_FLAGS = {
    "graph.min_confidence": ("X", "the confidence from which evidence counts, from 0 to 1"),
    "graph.base_iri": ("IRI", "what the IRIs of entities begin with"),
    "read.text_column": ("NAME", "the column that holds the text, or a dotted path to it"),
    "read.id_column": ("NAME", "the column that holds a document's id"),
    "read.title_column": ("NAME", "the column that holds the title"),
    "read.date_column": ("NAME", "the column that holds a document's date"),
    "read.url_column": ("NAME", "the column that holds a document's URL"),
    "read.keep_columns": ("NAMES", "further columns to keep with each document, separated by commas"),
}

COLUMN_FLAGS = tuple(name for name in _FLAGS if name.startswith("read."))


class Parser(argparse.ArgumentParser):
    """A command's arguments. A mistake in them is a `UsageError`."""

    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(f"factmill {name}", description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")

    def add_settings(self, *names: str) -> None:
        """Add `--set`, `--config`, and for each setting named its own flag, such as `--min-confidence`."""
        for name in names:
            placeholder, text = _FLAGS[name]
            self.add_argument(f"--{name.split('.')[1].replace('_', '-')}", dest=name, metavar=placeholder, help=text)
        self.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE", help="change a setting")
        self.add_argument("--config", metavar="FILE", help="a TOML file of settings")

    def add_knowledge_base(self) -> None:
        """Add `--kb` and `--json`."""
        self.add_argument("--kb", required=True, metavar="DIR", type=_not_empty, help="the knowledge base")
        self.add_argument("--json", action="store_true", help="print JSON in place of text")


def read_settings(arguments: argparse.Namespace) -> Settings:
    """Return the settings that the flags of `Parser.add_settings` gave."""
    flags = [f"{name}={value}" for name, value in vars(arguments).items() if name in _FLAGS and value is not None]
    return load_settings([*arguments.set, *flags], arguments.config)


def _not_empty(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return text
