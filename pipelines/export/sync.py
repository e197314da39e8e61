"""Making a named graph in a SPARQL store equal to a graph, by sending only the difference.

If the store still holds what it was last sent, that is the difference between two versions. Else it is taken from all
that the store holds now, so it is right whatever happened to the store before.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from hashlib import sha256
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.errors import UnreachableError, UsageError

from ..graph.columns import concat
from ..graph.iris import graph_iri
from ..graph.rows import Graph
from ..runtime import files
from ..runtime.batches import caching
from ..runtime.parts import join_parts, scratch_beside, write_text
from .between import Selection, differing_parts
from .rdf import VOCABULARY, XSD, Parts, Syntax, rdf_sections
from .receipts import Receipt, last_sent, read_receipt, receipt_for, write_receipt
from .sparql import RefusedError, TripleStore

_REMOVE, _ADD = "-", "+"
#: A graph of up to this many triples is compared in full, which takes no longer.
_SMALL_GRAPH = 50_000
_SAMPLE, _SUBJECTS_PER_QUERY = 10, 500
#: An added triple that every store spells as it was sent.
_PLAIN = re.compile(r'\+(\S+ \S+ (<\S+>|"[^\\]{0,200}"|"[1-9]\d{0,8}"\S+#integer>) \.)\n')


class _Changes(NamedTuple):
    #: A file of the lines that `difference` gives.
    path: Path
    added: int
    removed: int


def sync(
    graph: Graph,
    store: TripleStore,
    name: str | None,
    kb: str,
    batch_triples: int,
    selection: Selection | None = None,
    full: bool = False,
) -> tuple[int, int]:
    """Sync the graph `name`, or the default one. Return the numbers of triples added and removed.

    Without the `selection` that the graph was made from, or if `full`, all that the store holds is compared.
    """
    spark, iri = graph.facts.sparkSession, graph_iri(graph.base_iri, name)
    target = _Target(spark, store, iri, kb, batch_triples)
    last, held = read_receipt(spark, target.receipt), store.count(target.pattern)
    is_as_sent = not full and last is not None and last.triples == held > _SMALL_GRAPH and target.holds(last)
    sent = last_sent(last, selection) if last and selection and is_as_sent else None
    if sent and selection and sent.version.number == selection.version.number:
        return 0, 0
    files.delete(spark, target.receipt)
    if not (sent and selection and target.follow(sent, selection)):
        target.compare(graph, store.count(target.pattern) if sent else held, is_named=name is not None)
    if selection:
        now = held + target.added - target.removed if target.held is None else target.held
        write_receipt(spark, target.receipt, receipt_for(selection, now, target.sample))
    return target.added, target.removed


class _Target:
    """A named graph in a store, and what has been sent to it."""

    def __init__(self, spark: SparkSession, store: TripleStore, iri: str, kb: str, batch_triples: int) -> None:
        self._spark, self._store, self._iri, self._batch_triples = spark, store, iri, batch_triples
        # Nothing that factmill writes has a blank node, and DELETE DATA cannot name one.
        self.pattern = f"{{ GRAPH <{iri}> {{ ?s ?p ?o }} FILTER (!isBlank(?s) && !isBlank(?o)) }}"
        #: This file says that the knowledge base has written to the graph.
        self._mark = f"{kb}/sync/{sha256(f'{store.dataset} {iri}'.encode()).hexdigest()[:32]}"
        self.receipt = f"{self._mark}.json"
        self.added = self.removed = 0
        self.sample: list[str] = []
        #: Its number of triples, if all were compared.
        self.held: int | None = None

    def holds(self, receipt: Receipt) -> bool:
        """Return whether it has the receipt's sample, which a store that was put back to an earlier day lacks."""
        return (
            not receipt.sample or self._store.count(f"{{ GRAPH <{self._iri}> {{ {' '.join(receipt.sample)} }} }}") > 0
        )

    def follow(self, sent: Selection, wanted: Selection) -> bool:
        """Send the difference between two versions. Return whether its subjects gained and lost what they should."""
        with sent.version.reading(), caching() as cached:
            old, new = map(triples, differing_parts(sent, wanted, cached))
            with self._saved(difference(new, old)) as changes:
                try:
                    before = self._count_about(changes)
                except RefusedError:
                    return False
                self._send(changes)
                return self._count_about(changes) == before + changes.added - changes.removed

    def compare(self, graph: Graph, held: int, is_named: bool) -> None:
        """Send the difference from all `held` triples."""
        spark, store = self._spark, self._store
        with TemporaryDirectory(prefix="factmill-") as temporary, scratch_beside(spark, self._mark) as scratch:
            pages = store.download(self.pattern, held, Path(temporary, "held.tsv"))
            files.copy(spark, f"file:{temporary}/held.tsv", f"{scratch}/held.tsv")
            found = _read_triples(spark, f"{scratch}/held.tsv")
            if pages > 1 and (sent := found.distinct().count()) != held:
                raise store.incomplete(sent, held)
            with self._saved(difference(triples(graph), found)) as changes:
                if not files.exists(spark, self._mark):
                    if changes.removed:
                        _check_replaceable(store, self._iri, changes.removed, named=is_named)
                    files.write_bytes(spark, self._mark, f"{store.shown} {self._iri}\n".encode())
                self._send(changes)
        self.held = held + changes.added - changes.removed
        if (changes.added or changes.removed) and (now := store.count(self.pattern)) != self.held:
            raise UnreachableError(
                f"<{self._iri}> at {store.shown} holds {now:,} triples after the sync, not {self.held:,}. "
                "Let any other writer of that graph end, and run this again."
            )

    @contextmanager
    def _saved(self, lines: DataFrame) -> Iterator[_Changes]:
        with TemporaryDirectory(prefix="factmill-") as temporary, scratch_beside(self._spark, self._mark) as scratch:
            path = Path(temporary, "changes.txt")
            write_text([lines], scratch)
            join_parts(self._spark, scratch, f"file:{path}")
            signs = Counter(line[0] for line in _lines(path))
            yield _Changes(path, signs[_ADD], signs[_REMOVE])

    def _send(self, changes: _Changes) -> None:
        for batch in _batches(_lines(changes.path), self._batch_triples):
            self._store.update(_request(batch, self._iri))
        self.added, self.removed = self.added + changes.added, self.removed + changes.removed
        plain = filter(None, map(_PLAIN.fullmatch, _lines(changes.path)))
        self.sample = [found[1] for found in islice(plain, _SAMPLE)]

    def _count_about(self, changes: _Changes) -> int:
        """Return how many triples the store has about the subjects of these changes."""
        subjects = (subject for subject, _ in groupby(line[1:].partition(" ")[0] for line in _lines(changes.path)))
        return sum(
            self._store.count(f"{{ VALUES ?s {{ {' '.join(batch)} }} GRAPH <{self._iri}> {{ ?s ?p ?o }} }}")
            for batch in _batches(subjects, _SUBJECTS_PER_QUERY)
        )


def triples(graph: Graph | Parts) -> DataFrame:
    """Return the terms `s`, `p` and `o` of each line of the graph's N-Triples."""
    base_iri = (graph.facts if isinstance(graph, Parts) else graph).base_iri
    text = reduce(DataFrame.union, rdf_sections(graph, Syntax(base_iri)))
    terms = text.selectExpr(r"explode(split(text, '\n')) line").selectExpr("split(line, ' ', 3) terms")
    return terms.selectExpr("terms[0] s", "terms[1] p", "left(terms[2], length(terms[2]) - 2) o")


def difference(wanted: DataFrame, held: DataFrame) -> DataFrame:
    """Return a line for each triple to add ("+") or to remove ("-"), the latter as the store spells it.

    A subject's lines are together, removals first, so that its old and new values seldom fall in two requests.
    """
    both = wanted.withColumn("sign", F.lit(_ADD)).union(held.withColumn("sign", F.lit(_REMOVE)))
    compared = _with_meaning(both).repartition("s").groupBy("s", "p", "meaning")
    unmatched = compared.agg(F.expr("collect_set(struct(sign, o)) spellings"), F.expr("min(sign) = max(sign) lone"))
    changes = unmatched.where("lone").selectExpr("s", "p", "inline(spellings)")
    return changes.sortWithinPartitions("s", "p", F.desc("sign"), "o").selectExpr(
        "concat(sign, s, ' ', p, ' ', o, ' .')"
    )


def _with_meaning(triples: DataFrame) -> DataFrame:
    """Add what `o` means however it is spelt: stores have their own escapes, and write 1.50 as "1.5"^^xsd:decimal."""
    o, lexical = F.col("o"), F.col("lexical")
    quoted, suffix = o.startswith('"'), F.substring_index(o, '"', -1)
    inside = o.substr(F.lit(2), F.length(o) - F.length(suffix) - 2)
    lenient = {"allowUnquotedControlChars": "true", "allowBackslashEscapingAnyCharacter": "true"}
    unescaped = F.get(F.from_json(concat('["', inside, '"]'), "array<string>", lenient), 0)
    parsed = triples.withColumns(
        {
            "lexical": F.when(~quoted, o).when(o.contains("\\"), F.coalesce(unescaped, o)).otherwise(inside),
            "kind": F.when(quoted, F.replace(suffix, F.lit(f"^^<{XSD}string>"))).otherwise("iri"),
        }
    )

    def is_typed(*datatypes: str) -> Column:
        return F.col("kind").isin([f"^^<{XSD}{datatype}>" for datatype in datatypes])

    no_padding = F.regexp_replace(lexical, "^[+]?(?:(-)(?=.*[1-9])|-)?0*|[.]0*$|([.][0-9]*[1-9])0+$", "$1$2")
    value = (
        F.when(is_typed("decimal", "integer"), no_padding)
        .when(is_typed("boolean"), lexical.isin("true", "1").cast("string"))
        .when(is_typed("date", "gYearMonth", "gYear"), F.regexp_replace(lexical, "^-0+", "-"))  # Virtuoso's -044
        .otherwise(lexical)
    )
    meaning = concat(F.col("kind"), " ", value)
    return parsed.select("s", "p", "o", "sign", meaning.alias("meaning"))


def _read_triples(spark: SparkSession, path: str) -> DataFrame:
    lines = spark.read.option("__globPaths__", "false").text(path)
    rows = lines.selectExpr(r"split(value, '\t', 3) terms")
    return rows.selectExpr("terms[0] s", "terms[1] p", "terms[2] o")


def _check_replaceable(store: TripleStore, iri: str, removed: int, *, named: bool) -> None:
    """Let a first sync remove triples only from a graph of factmill's, and only if the user named it."""
    ours = store.count(f"{{ GRAPH <{iri}> {{ ?s <{VOCABULARY}weight> ?o }} }}") > 0
    if not (ours and named):
        fix = f"Replace them with --graph {iri}" if ours else "Empty that graph first"
        raise UsageError(
            f"<{iri}> at {store.shown} holds {removed:,} triples that this knowledge base did not put there, "
            f"and a sync would remove them. {fix}, or name another graph with --graph."
        )


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        yield from lines


def _batches(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    rest = iter(texts)
    while batch := list(islice(rest, size)):
        yield batch


def _request(batch: list[str], iri: str) -> str:
    data = {sign: "".join(line[1:] for line in batch if line[0] == sign) for sign in (_REMOVE, _ADD)}
    verbs = {_REMOVE: "DELETE", _ADD: "INSERT"}
    request = ";\n".join(f"{verbs[sign]} DATA {{ GRAPH <{iri}> {{\n{text}}} }}" for sign, text in data.items() if text)
    # SPARQL expands \u before it parses, so a "u" that follows a backslash of the text is itself escaped.
    return re.sub(r"\\\\([uU])?", lambda found: rf"\\\u{ord(found[1]):04X}" if found[1] else found[0], request)
