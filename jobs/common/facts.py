"""Facts and their documents as text for a terminal."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from factmill.jobs.common.printing import printable
from factmill.models.resolution.qualifiers import in_words

_STYLES = {"bold": "1", "dim": "2", "head": "34;4", "tail": "33;4", "negated": "31", "uncertain": "35"}
_VERDICTS = {"negated": "denied: ", "uncertain": "uncertain: "}
_MOST_PERIODS, _MOST_DOCUMENTS = 8, 3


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


def with_sentences(fact: Mapping[str, Any], remark: str) -> Iterator[str]:
    """Yield `fact_lines`, and then each sentence with its documents."""
    yield from fact_lines(fact, remark)
    for quote in fact["evidence"]:
        verdict = styled(_VERDICTS[quote["status"]], quote["status"]) if quote["status"] in _VERDICTS else ""
        sentence = "".join(styled(part["text"], part["role"]) for part in quote["parts"]) or "(no sentence)"
        documents = [citation(each["id"], each["title"], each["date"], each["url"]) for each in quote["documents"]]
        yield f"    {verdict}{sentence}"
        yield f"        {styled(f'in {listed(documents, _MOST_DOCUMENTS)}', 'dim')}"


def listed(names: list[str], most: int) -> str:
    return "; ".join(names[:most]) + (" and more" if len(names) > most else "")


def figures(fact: Mapping[str, Any]) -> str:
    return f"weight {fact['weight']:,}, {count(fact['documents'], 'document')}, confidence {fact['confidence']:.2f}"


def citation(id: str, title: str | None, date: str | None, url: str | None) -> str:
    return ", ".join(filter(None, (f"{title} ({id})" if title else id, date, None if url == id else url)))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
