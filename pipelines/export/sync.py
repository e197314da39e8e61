"""Making a named graph in a SPARQL store equal to a graph, by sending only the difference.

The difference is taken from what the store holds now, so it is right whatever happened to the store before.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from hashlib import sha256
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from factmill.conf.errors import UnreachableError, UsageError

from ..graph.columns import concat
from ..graph.iris import graph_iri
from ..graph.rows import Graph
from ..runtime import files
from ..runtime.parts import join_parts, scratch_beside, write_text
from .rdf import VOCABULARY, XSD, Syntax, rdf_sections
from .sparql import TripleStore

_REMOVE, _ADD = "-", "+"


def sync(graph: Graph, store: TripleStore, name: str | None, kb: str, batch_triples: int) -> tuple[int, int]:
    """Sync the graph `name`, or the default one. Return the numbers of triples added and removed."""
    spark, iri = graph.facts.sparkSession, graph_iri(graph.base_iri, name)
    # Nothing that factmill writes has a blank node, and DELETE DATA cannot name one.
    pattern = f"{{ GRAPH <{iri}> {{ ?s ?p ?o }} FILTER (!isBlank(?s) && !isBlank(?o)) }}"
    receipt = f"{kb}/sync/{sha256(f'{store.dataset} {iri}'.encode()).hexdigest()[:32]}"
    with TemporaryDirectory(prefix="factmill-") as temporary, scratch_beside(spark, receipt) as scratch:
        download, changes = Path(temporary, "held.tsv"), Path(temporary, "changes.txt")
        held, wanted = store.count(pattern), triples(graph)
        pages = store.download(pattern, held, download)
        files.copy(spark, f"file:{download}", f"{scratch}/held.tsv")
        found = _read_triples(spark, f"{scratch}/held.tsv")
        if pages > 1 and (sent := found.distinct().count()) != held:
            raise store.incomplete(sent, held)
        write_text([difference(wanted, found)], f"{scratch}/changes")
        join_parts(spark, f"{scratch}/changes", f"file:{changes}")
        signs = Counter(line[0] for batch in _batches(changes, batch_triples) for line in batch)
        added, removed = signs[_ADD], signs[_REMOVE]
        if not files.exists(spark, receipt):
            if removed:
                _check_replaceable(store, iri, removed, named=name is not None)
            files.write_bytes(spark, receipt, f"{store.shown} {iri}\n".encode())
        for batch in _batches(changes, batch_triples):
            store.update(_request(batch, iri))
    if (added or removed) and (now := store.count(pattern)) != held + added - removed:
        raise UnreachableError(
            f"<{iri}> at {store.shown} holds {now:,} triples after the sync, not {held + added - removed:,}. "
            "Let any other writer of that graph end, and run this again."
        )
    return added, removed


def triples(graph: Graph) -> DataFrame:
    """Return the terms `s`, `p` and `o` of each line of the graph's N-Triples."""
    text = reduce(DataFrame.union, rdf_sections(graph, Syntax(graph.base_iri)))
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


def _batches(path: Path, size: int) -> Iterator[list[str]]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        while batch := list(islice(lines, size)):
            yield batch


def _request(batch: list[str], iri: str) -> str:
    data = {sign: "".join(line[1:] for line in batch if line[0] == sign) for sign in (_REMOVE, _ADD)}
    verbs = {_REMOVE: "DELETE", _ADD: "INSERT"}
    request = ";\n".join(f"{verbs[sign]} DATA {{ GRAPH <{iri}> {{\n{text}}} }}" for sign, text in data.items() if text)
    # SPARQL expands \u before it parses, so a "u" that follows a backslash of the text is itself escaped.
    return re.sub(r"\\\\([uU])?", lambda found: rf"\\\u{ord(found[1]):04X}" if found[1] else found[0], request)
