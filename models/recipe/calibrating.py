"""The recipe's last step: confidences that mean what they say, in the model as it will run."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from ..extractors.joint.confidence import Calibration
from ..extractors.joint.extractor import JointExtractor
from ..extractors.joint.model import JointModel
from ..extractors.joint.train import calibrate
from ..folder import ModelFolder
from .markup import Passage
from .mentions import to_example

THRESHOLD = 0.65


def calibrated(model: JointModel, tuning: Sequence[Passage], out: Path) -> ModelFolder:
    """Save the model, calibrated in int8 on passages that it has not learnt."""
    model.calibration, model.threshold = Calibration(guesses=False), THRESHOLD
    extractor = cast(JointExtractor, model.save(out).load(threads=1))
    model.calibration = calibrate(extractor, [to_example(passage, ()) for passage in tuning])._replace(guesses=False)
    return model.save(out)
