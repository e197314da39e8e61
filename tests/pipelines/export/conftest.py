import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from factmill.conf.schema import wikidata_schema
from factmill.pipelines import tables
from factmill.pipelines.graph.facts import count_facts
from factmill.pipelines.graph.rows import Graph, find_evidence

AWKWARD = [
    'The "Quoted" One',
    "back\\slash\\",
    r"C:\users\u0041\U0001F600\new",
    "<b>bold</b> & ]]> &amp;",
    "100% sure %41",
    "nul\x00 bell\x07 escape\x1b delete\x7f",
    "two\nlines\r\nand\ta tab\r",
    "next\x85line\u2028and\ufffe\uffff",
    "Zoë 😀 北京",
    "=1+1",
    '\'=SUM(A1), "x"',
    " @cmd",
    "-minus.",
    "..",
    "[list];a,b",
    '" . } } ; DROP ALL #',
    "'t Hooft",
    "{} %s $1",
]


@pytest.fixture(scope="session")
def names():
    """Awkward names: those above, and those that hypothesis finds."""
    found = dict.fromkeys(AWKWARD)
    characters = st.characters(codec="utf-8") | st.sampled_from("\"\\<>%&=u.-'\n #:/")

    @given(st.text(characters, min_size=1, max_size=12))
    @settings(max_examples=150, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
    def collect(name):
        found[name] = None

    collect()
    return list(found)


@pytest.fixture(scope="session")
def make_graph(spark, tmp_path_factory):
    """Make a graph from entities and support given as dicts, in which what is left out is null."""

    def frame(rows, schema):
        path = tmp_path_factory.mktemp("rows") / "rows.json"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return spark.read.schema(schema).json(str(path))

    def make(entities, support, *, provenance=False, base_iri="urn:factmill:"):
        defaults = {"source": "s", "document": "d", "confidence": 1.0, "status": "asserted"}
        support = frame([defaults | row for row in support], tables.SUPPORT)
        entities = frame([{"type": "Other", "aliases": [row["name"]]} | row for row in entities], tables.ENTITIES)
        facts = count_facts(support, 0.5).localCheckpoint()
        documents = frame([{"source": "s", "id": "d", "title": "A title"}], tables.DOCUMENTS)
        evidence = find_evidence(support, documents, facts, 0.5).localCheckpoint() if provenance else None
        return Graph(entities, facts, facts.count(), wikidata_schema(), base_iri, evidence)

    return make


@pytest.fixture(scope="session")
def awkward(make_graph, names):
    """Each name as an entity, its type, an alias, a relation, a sentence and a document; and numbers and dates."""
    entities = [{"id": "hub", "name": "Hub"}]
    entities += [
        {"id": f"e{n}", "name": name, "type": name, "aliases": [name, name + "!"]} for n, name in enumerate(names)
    ]
    support = [
        {"head_id": f"e{n}", "relation": name, "tail_id": "hub", "sentence": name, "document": name}
        for n, name in enumerate(names)
    ]
    values = {
        "decimal": ["1.50", "3.0", "-0.0", "0.50", "100.0", "123456789012345678901234567890.10"],
        "integer": ["007", "-5", "+5", "0", "100", "123456789012345678901234567890"],
        "gYear": ["0044", "-0044", "1999"],
        "gYearMonth": ["1999-03"],
        "gMonthDay": ["--02-29"],
        "date": ["1999-03-01", "-0044-03-15"],
    }
    for datatype, spellings in values.items():
        for value in spellings:
            id = f"v{len(entities)}"
            entities.append({"id": id, "name": value, "type": "Number", "value": value, "datatype": datatype})
            support.append({"head_id": "hub", "relation": id, "tail_id": id, "confidence": 0.5, "new": True})
    return make_graph(entities, support, provenance=True)


def _free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def _await_port(port, is_running):
    deadline = time.monotonic() + 120
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert is_running() and time.monotonic() < deadline, f"The server on port {port} did not start"
        time.sleep(0.1)


@contextmanager
def _server(command):
    """Run `command(port)` until the block ends, and yield its URL on loopback."""
    port = _free_port()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with TemporaryDirectory() as folder, subprocess.Popen(command(port), cwd=folder, **quiet) as process:
        try:
            _await_port(port, lambda: process.poll() is None)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def oxigraph():
    program = Path(sys.executable).with_name("oxigraph")
    with _server(lambda port: [program, "serve", "--bind", f"127.0.0.1:{port}"]) as url:
        yield SimpleNamespace(root=url, url=url, query=f"{url}/query", update=f"{url}/update")


@pytest.fixture(scope="module")
def fuseki(spark, tmp_path_factory):
    """Fuseki with a TDB2 dataset, which keeps numbers by value, and a second one behind a password."""
    from factmill.pipelines.session.jars import fetch_jar

    jar = fetch_jar(spark._jvm, "org.apache.jena:jena-fuseki-server:5.6.0")
    folder = tmp_path_factory.mktemp("fuseki")
    (folder / "passwords").write_text("marta: s3cret-word\n")
    (folder / "config.ttl").write_text(f"""
        PREFIX f: <http://jena.apache.org/fuseki#>
        PREFIX tdb2: <http://jena.apache.org/2016/tdb#>
        PREFIX ja: <http://jena.hpl.hp.com/2005/11/Assembler#>
        [] a f:Server ; f:passwd "{folder}/passwords" .
        [] a f:Service ; f:name "ds" ; f:dataset [ a tdb2:DatasetTDB2 ; tdb2:location "--mem--" ] ;
            f:endpoint [ f:operation f:query ], [ f:operation f:update ], [ f:operation f:gsp-rw ; f:name "data" ],
                [ f:operation f:query ; f:name "sparql" ], [ f:operation f:query ; f:name "query" ],
                [ f:operation f:update ; f:name "update" ] .
        [] a f:Service ; f:name "private" ; f:dataset [ a ja:MemoryDataset ] ; f:allowedUsers "marta" ;
            f:endpoint [ f:operation f:query ], [ f:operation f:update ] .
    """)
    java = [f"{spark._jvm.System.getProperty('java.home')}/bin/java", "-XX:TieredStopAtLevel=1", "-jar", jar]
    with _server(lambda port: [*java, "--localhost", f"--port={port}", f"--config={folder}/config.ttl"]) as url:
        yield SimpleNamespace(root=url, url=f"{url}/ds", query=f"{url}/ds/query", update=f"{url}/ds/update")


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    """Debian's Virtuoso, which gives at most 100 rows a result here, and 10,000 as it is installed."""
    config, sql = tmp_path_factory.mktemp("virtuoso") / "virtuoso.ini", f"127.0.0.1:{_free_port()}"

    def command(port):
        config.write_text(
            f"[Database]\nDatabaseFile = virtuoso.db\n[Parameters]\nServerPort = {sql}\nDisableUnixSocket = 1\n"
            f"[HTTPServer]\nServerPort = 127.0.0.1:{port}\nServerThreads = 4\n[SPARQL]\nResultSetMaxRows = 100\n"
        )
        return ["virtuoso-t", "+foreground", "+configfile", config]

    with _server(command) as url:
        _await_port(int(sql.partition(":")[2]), lambda: True)
        writable = """exec=GRANT SPARQL_UPDATE TO "SPARQL"; DB.DBA.RDF_DEFAULT_USER_PERMS_SET('nobody', 7);"""
        subprocess.run(["isql-vt", sql, "dba", "dba", writable], check=True, capture_output=True)
        yield SimpleNamespace(root=url, url=f"{url}/sparql", query=f"{url}/sparql", update=f"{url}/sparql")
