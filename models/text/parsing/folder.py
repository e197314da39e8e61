"""Finding a parser's files once, on the driver, so that workers need no network."""

import hashlib
import shutil
import tarfile
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from factmill.conf.errors import UsageError

from .tree import Parser

#: Each library, and the file by which its model folders are known.
LIBRARIES = {"stanza": "resources.json", "spacy": "config.cfg"}
#: A model's bundle holds its parser in this folder, and is whole once it has the file `BUNDLED`.
_FOLDER, BUNDLED = "parser", "parser.done"
_ARCHIVE = "parser.tar"


@dataclass(frozen=True)
class ParserFolder:
    library: str
    #: Holds all that the parser needs, and may be copied.
    path: Path

    @cached_property
    def id(self) -> str:
        """A hash of the parser's content, under which its parses can be stored."""
        digest = hashlib.sha256()
        for path in sorted(path for path in self.path.rglob("*") if path.is_file()):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return f"{self.library}-{digest.hexdigest()[:12]}"

    def load(self, threads: int = 1, gpu: str | None = None) -> Parser:
        """Return the parser, on `threads` processor cores or, for Stanza, on the card with the address `gpu`."""
        return _module(self.library).load(self.path, threads, gpu)


def find_parser(name: str | Path = "stanza") -> ParserFolder:
    """Return the English models of "stanza" or "spacy", or the models of either in a folder."""
    if isinstance(name, str) and name in LIBRARIES:
        return ParserFolder(name, _module(name).english())
    folder = Path(name).expanduser()
    for library, file in LIBRARIES.items():
        if (folder / file).is_file():
            _module(library)
            return ParserFolder(library, folder.resolve())
    raise UsageError(
        f"{name} is not a parser. Give stanza, spacy, or a folder with Stanza's resources.json or spaCy's config.cfg."
    )


def keep_parser(name: str, model: Path) -> tuple[str, list[str]]:
    """Return how a model's manifest names its parser, and the files added: a parser in a folder is copied in."""
    if name in LIBRARIES:
        return name, []
    parser = find_parser(name)
    with tarfile.open(model / _ARCHIVE, "w", dereference=True) as archive:
        archive.add(parser.path, ".")
    return parser.id, [_ARCHIVE]


def bundle_parser(reference: str, bundle: Path) -> None:
    """Put the parser that `keep_parser` named into a model's bundle."""
    if reference in LIBRARIES:
        shutil.copytree(find_parser(reference).path, bundle / _FOLDER)
    else:
        with tarfile.open(bundle / _ARCHIVE) as archive:
            archive.extractall(bundle / _FOLDER, filter="data")
    (bundle / BUNDLED).write_text(reference)


def bundled_parser(bundle: Path) -> ParserFolder:
    return find_parser(bundle / _FOLDER)


def _module(library: str) -> ModuleType:
    if not find_spec(library):
        raise UsageError(f"The parser {library} is not installed. Install factmill with its `{library}` extra.")
    return import_module(f".with_{library}", __package__)
