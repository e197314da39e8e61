"""What a knowledge base last sent to a named graph in a store."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256

from factmill.conf.errors import FactmillError

from ..runtime import files
from ..runtime.versions import software_digest
from ..store import open_version
from .between import Selection


@dataclass(frozen=True)
class Receipt:
    version: int
    #: A digest of all that decided the triples.
    recipe: str
    triples: int
    #: A few of the triples that were last added.
    sample: list[str]


def receipt_for(sent: Selection, triples: int, sample: list[str]) -> Receipt:
    return Receipt(sent.version.number, _recipe(sent), triples, sample)


def read_receipt(spark: files.Spark, path: str) -> Receipt | None:
    with suppress(ValueError, TypeError):
        return Receipt(**json.loads(files.read_bytes(spark, path))) if files.exists(spark, path) else None
    return None


def write_receipt(spark: files.Spark, path: str, receipt: Receipt) -> None:
    try:
        files.write_bytes(spark, path, json.dumps(asdict(receipt)).encode())
    except FileExistsError:  # Another sync ran at the same time, so neither knows what the store holds.
        files.delete(spark, path)


def last_sent(receipt: Receipt, wanted: Selection) -> Selection | None:
    """Return what a receipt is for, if that version is still there and its graph was chosen and written alike."""
    store = wanted.version.store
    try:
        sent = replace(wanted, version=open_version(store.spark, store.path, receipt.version))
    except FactmillError:
        return None
    has_row_ids = min(sent.version.manifest.format, wanted.version.manifest.format) > 1
    is_alike = _recipe(sent) == receipt.recipe and sent.version.schema == wanted.version.schema
    return sent if has_row_ids and is_alike else None


def _recipe(sent: Selection) -> str:
    manifest = sent.version.manifest
    # A restored knowledge base may have given the version's number to another graph.
    version = manifest.run, manifest.input_digest, manifest.summary, manifest.remembered
    parts = version, sent.choice, sent.provenance, sent.base_iri, software_digest()
    return sha256(ascii(parts).encode()).hexdigest()
