"""Trains a `joint` model on a user's examples."""

from collections.abc import Sequence
from pathlib import Path

from ...conf.schema import Relation, Schema, wikidata_schema
from ..base import find_base
from ..folder import MANIFEST, ModelFolder, find_model
from ..sentences import split_sentences
from ..training.examples import Example
from ..training.loop import Schedule
from ..training.mixture import Source
from ..windows import Windower
from .model import JointModel
from .train import calibrate, train

_BATCH_TOKENS = 768
_CHARACTERS_PER_TOKEN = 4.5


def train_joint(
    examples: Sequence[Example], validation: Sequence[Example], base: str | None, epochs: int, out: Path
) -> ModelFolder:
    """`base` is a `joint` model, by default the default model, or a bare encoder."""
    schema = schema_of(examples)
    if base is None or (Path(base) / MANIFEST).exists():
        model = JointModel.load(find_model(base)).with_schema(schema)
    else:
        model = JointModel.start(find_base(base), schema)
    parts = [part for example in examples for part in fitted(example, model.windower())]
    tokens = epochs * sum(len(part.text) for part in parts) / _CHARACTERS_PER_TOKEN
    schedule = Schedule(max(100, round(tokens / _BATCH_TOKENS)), _BATCH_TOKENS, 2e-4)
    out.mkdir(parents=True, exist_ok=True)
    checkpoint = out / "checkpoint.pt"
    train(model, [Source(parts)], schedule, validation, checkpoint)
    model.calibration = calibrate(model.extractor(), validation)
    folder = model.save(out)
    checkpoint.unlink()
    return folder


def schema_of(examples: Sequence[Example]) -> Schema:
    ids = sorted({id for example in examples for fact in example.facts for id in fact.relation.split("|")})
    return {id: wikidata_schema().get(id) or Relation(id, id) for id in ids}


def fitted(example: Example, windower: Windower) -> list[Example]:
    """Cut an example into the windows that extraction would read."""
    windows = windower.windows(example.text, split_sentences(example.text))
    return [example.crop(int(window.offsets[1, 0]), int(window.offsets[-2, 1])) for window in windows]
