"""Facts and their documents as text for a terminal."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from factmill.jobs.common.printing import printable
from factmill.models.resolution.qualifiers import in_words

_STYLES = {"bold": "1", "dim": "2", "head": "34;4", "tail": "33;4", "negated": "31", "uncertain": "35"}
_MOST_PERIODS = 8


class NoPandas:
    """Hides pandas, which pyarrow imports only to test its arguments' types. That would double a command's time."""

    def __enter__(self) -> None:
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def styled(text: str, style: str = "") -> str:
    text = printable(re.sub(r"\s+", " ", text))
    return (
        f"\033[{_STYLES[style]}m{text}\033[0m" if style and sys.stdout.isatty() and not os.getenv("NO_COLOR") else text
    )


def fact_lines(fact: Mapping[str, Any], remark: str) -> Iterator[str]:
    """Yield a fact's names with a remark, and then its latest periods and deeds."""
    triple = f"{fact['head']} | {fact['relation_label']} | {fact['tail']}"
    yield f"{styled(triple, 'bold')}  {styled(f'({remark})', 'dim')}"
    entries = fact.get("qualifiers") or []
    if len(entries) > _MOST_PERIODS:
        yield f"  · {len(entries) - _MOST_PERIODS:,} earlier"
    yield from (f"  · {styled(in_words(entry))}" for entry in entries[-_MOST_PERIODS:])


def figures(fact: Mapping[str, Any]) -> str:
    return f"weight {fact['weight']:,}, {count(fact['documents'], 'document')}, confidence {fact['confidence']:.2f}"


def citation(id: str, title: str | None, date: str | None, url: str | None) -> str:
    return ", ".join(filter(None, (f"{title} ({id})" if title else id, date, None if url == id else url)))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
