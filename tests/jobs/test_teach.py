import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from types import SimpleNamespace

import pytest

from factmill.jobs import teach, train
from factmill.models.teaching import course
from factmill.models.teaching.remote import KEY
from factmill.udfs.prediction import predict

ANIMALS, PLANTS = "goat rabbit deer snail horse".split(), "clover thistle moss hay".split()
WORDINGS = ["The {} eats {}.", "A hungry {} was feeding on {}.", "The {} slept beside the {}."]
TEXTS = [wording.format(*pair) for pair in product(ANIMALS, PLANTS) for wording in WORDINGS]
SCHEMA = '[eats]\nphrase = "eats"\nhead = ["animal"]\ntail = "plant"\n\n[fears]\nphrase = "fears"\n'


def labelled(text):
    animal, plant = (re.search("|".join(names), text)[0] for names in (ANIMALS, PLANTS))
    facts = [{"head": animal, "relation": "eats", "tail": tail} for tail in (plant, "moon dust")]
    entities = [{"name": animal, "type": "animal"}, {"name": plant, "type": "plant"}]
    return json.dumps({"entities": entities, "facts": [] if "slept" in text else facts})


@pytest.fixture
def server(no_cached_answers):
    """A chat server on loopback. `status` decides each reply's from the request, and `answer` its text."""
    state = SimpleNamespace(answered=[], keys=set(), status=lambda request: 200, answer=labelled, models=["wise"])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(200, {"data": [{"id": id} for id in state.models]})

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.keys.add(self.headers["Authorization"])
            if (status := state.status(request)) != 200:
                return self.reply(status, {"error": f"no, {self.headers['Authorization']}"})
            state.answered.append(text := json.loads(request["messages"][-1]["content"])["passage"])
            return self.reply(200, {"choices": [{"message": {"content": state.answer(text)}}]})

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{running.server_port}/v1"
        yield state
        running.shutdown()


@pytest.fixture
def run(server, write_jsonl, tmp_path, capsys, monkeypatch):
    """Return a function that runs `teach` with further arguments, and gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(KEY, "sesame")
    monkeypatch.setattr(course, "_LEARNING", 0.002)  # The students that choose passages get a few seconds.
    write_jsonl(tmp_path / "documents.jsonl", [{"text": text} for text in TEXTS])
    (tmp_path / "relations.toml").write_text("\ufeff" + SCHEMA, newline="\r\n")

    def call(*arguments):
        usual = ["documents.jsonl", "--schema", "relations.toml", "--out", "model", "--teacher", server.url]
        code = teach.main([*usual, *map(str, arguments)])
        printed = capsys.readouterr()
        assert "sesame" not in printed.err + printed.out
        return code, printed.err + printed.out

    return call


def test_a_server_teaches_a_relation_across_an_interruption(run, server, tmp_path, capsys):
    server.status = lambda _: 200 if len(server.answered) < 10 else 503
    code, printed = run("--passages", 48)
    assert code == 4 and "Sending at most 48 passages to wise" in printed and "HTTP 503" in printed
    assert not (tmp_path / "model").exists()

    failures = [429, 500]
    server.status = lambda _: failures.pop() if failures else 200
    code, printed = run("--passages", 48)
    assert code == 0, printed
    assert len(server.answered) == len(set(server.answered)) == 48 and server.keys == {"Bearer sesame"}
    assert re.search(r"eats: \d+ facts\n +\w+ \| eats \| \w+", printed) and "training a student" in printed
    assert "fears has no fact" in printed and "facts were dropped" in printed

    records = predict(["The horse eats moss.", "Eli Stone was born in Leeds."], tmp_path / "model")
    fields = ("head", "head_type", "relation", "tail", "tail_type")
    assert {tuple(map(record.get, fields)) for record in records} >= {
        ("horse", "animal", "eats", "moss", "plant"),
        ("Eli Stone", "Person", "P19", "Leeds", "Place"),
    }
    assert "moon dust" not in (tmp_path / "model" / "labels" / "train.jsonl").read_text()
    assert "model-labelled by wise" in (tmp_path / "model" / "README.md").read_text()
    assert train.main(["--data", "model/labels", "--check"]) == 0 and "48 to train on" in capsys.readouterr().out

    assert "this run had finished before" in run("--passages", 48)[1] and len(server.answered) == 48
    assert "a model trained with other --only" in run("--passages", 48, "--only")[1]


def test_a_server_without_json_schemas_is_asked_plainly_and_chatter_is_no_label(run, server):
    server.status, server.answer = lambda request: 400 if "response_format" in request else 200, lambda _: "Sure!"
    code, printed = run("--passages", 5)
    assert code == 2 and "5 of 5 answers were not in the form" in printed


@pytest.mark.parametrize(("status", "message"), [(401, f"Set {KEY}"), (404, "no, Bearer ***"), (302, "ends in /v1")])
def test_a_refusal_is_not_tried_again(run, server, status, message):
    requests = []
    server.status = lambda request: requests.append(request) or status
    code, printed = run("--passages", 1)
    assert (code, len(requests)) == (2, 1) and message in printed


@pytest.mark.parametrize(
    ("schema", "arguments", "message"),
    [
        ("", [], "has no relation"),
        ('[eats]\nhead = ["animal"]', [], "eats has no phrase"),
        ('["a|b"]\nphrase = "eats"', [], "cannot be a relation's id"),
        ('[a]\nphrase = "eats"\nexamples = ["A goat eats hay."]', [], "give { text ="),
        ('[a]\nphrase = "x"\nexamples = [{text = "A b.", head = "A", tail = "c"}]', [], "'c' is not in the example"),
        (SCHEMA, ["--minutes", "nan"], "--minutes is nan"),
        (SCHEMA, ["--out", "."], "Give a new or empty folder"),
        (SCHEMA, ["--teacher", "gpt"], "give a URL"),
        (SCHEMA, ["--teacher", "http://me:sesame@127.0.0.1/v1"], "Put the key in"),
        (SCHEMA, [], "Name one with --teacher-model"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_sent(run, server, tmp_path, schema, arguments, message):
    server.models.append("other")
    (tmp_path / "relations.toml").write_text(schema)
    code, printed = run(*arguments)
    assert code == 2 and message in printed
    assert not server.answered and not (tmp_path / "model").exists()
