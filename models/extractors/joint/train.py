"""Trains and calibrates a `joint` model."""

from collections.abc import Sequence
from pathlib import Path

import torch

from factmill.models.evaluation.scoring import documents_of, evaluate, grade
from factmill.models.nn.devices import best_device, has_bfloat16
from factmill.models.training.calibration import fit_weights
from factmill.models.training.examples import Example
from factmill.models.training.loop import Schedule, fit
from factmill.models.training.mixture import Source

from .confidence import Calibration, features
from .extractor import JointExtractor
from .loss import Objective
from .model import JointModel
from .targets import Batches


def train(
    model: JointModel,
    sources: Sequence[Source],
    schedule: Schedule,
    validation: Sequence[Example] = (),
    checkpoint: Path | None = None,
) -> None:
    """Train `model` in place, keeping the weights with the best F1 on `validation`, or else the last."""
    torch.manual_seed(schedule.seed)
    model.calibration = Calibration()
    if best_device().type == "cpu" and has_bfloat16():
        # In bfloat16, the fused kernel's backward pass is a quarter slower there.
        model.network.encoder.body.set_attn_implementation("eager")
    fit(
        Objective(model.network, model.verbatim),
        model.network.encoder.body,
        lambda seed: Batches(sources, model.windower(), model.schema, schedule.batch_tokens, seed),
        schedule,
        (lambda: evaluate(model.extractor(), validation).best_f1()[0]) if validation else None,
        checkpoint,
    )


def calibrate(extractor: JointExtractor, examples: Sequence[Example]) -> Calibration:
    """Fit the chance that a fact is right to examples that the model was not trained on."""
    rows = []
    for example, found in zip(examples, extractor.explain(documents_of(examples), 0.03), strict=True):
        signals = {id(evidence): each for evidence, each in found}
        doubtful = {fact[:3] for fact in example.facts if fact.holds < 1}
        graded = [each for each in grade(example, [evidence for evidence, _ in found]) if each.fact not in doubtful]
        rows += [(*features(signals[id(fact.evidence)]), float(fact.right)) for fact in graded]
    fitted = Calibration.fitted(fit_weights(rows, Calibration().weights))
    if fitted.stated >= 0:
        return fitted
    # Where "holds" and "stated" go together, a fit may set one against the other. A relation that is added later, and
    # whose two logits differ more, would then be the less likely for being more surely stated.
    without_stated = [(holds, 0.0, *rest) for holds, _, *rest in rows]
    return Calibration.fitted(fit_weights(without_stated, Calibration().weights))
