"""The `factmill` command. It imports only the script that it runs, so that each starts as soon as it can."""

import sys
from collections.abc import Sequence
from importlib import import_module

from factmill.conf.errors import UsageError

COMMANDS = {
    "extract": "build a knowledge base from documents, or refresh it",
    "load": "the same from evidence records that any tool made",
    "export": "write the graph to a file, or sync it to a SPARQL store",
    "predict": "print the evidence in documents as JSON Lines, without Spark",
    "read": "print documents as the model would get them",
    "diff": "list the facts that changed between two versions",
    "show": "print an entity's facts, with the sentences behind them",
    "path": "print the chains of facts between two entities",
    "view": "write the graph as a page that works offline",
    "duplicates": "list entities that are likely one, as rows for the overrides file",
    "complete": "suggest missing facts",
    "discover": "suggest missing relations",
    "teach": "make a model for relations that you give in plain words",
    "bags": "make training data from documents and facts that you know",
    "train": "train a model",
    "evaluate": "score a model on labelled data",
    "runs": "list a knowledge base's runs, with their settings and counts",
    "sources": "list a knowledge base's sources, or drop one",
    "rejects": "list the input that a run could not use, with the reasons",
    "reclaim": "remove old versions, and what only they need",
}


def main(argv: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in COMMANDS:
        return import_module(f"factmill.jobs.{name}").main(rest)
    if name == "--version":
        from importlib.metadata import version

        print(f"factmill {version('factmill')}")
    elif name in ("-h", "--help"):
        print("usage: factmill COMMAND ...\n\nTurn documents into a weighted knowledge graph.\n")
        print("\n".join(f"  {command:<10}{text}" for command, text in COMMANDS.items()))
        print("\n`factmill COMMAND --help` lists a command's arguments.")
    else:
        print(f"factmill: Unknown command {name}. The commands are {', '.join(COMMANDS)}.", file=sys.stderr)
        return UsageError.exit_code
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
