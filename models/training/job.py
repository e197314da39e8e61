"""What `train` hands to an architecture: see `architectures.Trainer`."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from factmill.conf.errors import UnreachableError, UsageError
from factmill.conf.schema import Schema
from factmill.conf.settings import Settings, load_settings

from ..folder import ModelFolder, find_model
from ..hub import fetch
from .examples import Example


@dataclass(frozen=True)
class Job:
    examples: Sequence[Example]
    #: Empty where there are too few examples to keep any back.
    validation: Sequence[Example]
    schema: Schema
    #: The folder to save the model in.
    out: Path
    #: For `loop.fit`. It exists if the same job was interrupted.
    checkpoint: Path | None = None
    #: A model or a pretrained checkpoint, as a folder or a hub name. None here and below: the architecture's choice.
    base: str | None = None
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    settings: Settings = field(default_factory=load_settings)
    #: Optimise as the thesis does: `Schedule.plain`, with nothing frozen.
    plain: bool = False
    #: Drop the starting model's other relations.
    only: bool = False
    #: For `Schedule.deadline`, where the architecture is `joint`.
    deadline: float = math.inf

    def base_model(self, architecture: str) -> ModelFolder | None:
        """Return the factmill model that `base` names, or None if it names a bare checkpoint or nothing."""
        if self.base is None:
            return None
        # A checkpoint that the hub's cache holds is known for one without the network.
        with suppress(UsageError, UnreachableError):
            fetch(self.base, ["config.json"])
            return None
        folder = find_model(self.base)
        if (found := folder.manifest["architecture"]) != architecture:
            raise UsageError(f"{self.base} is a {found} model. Give --arch {found}, or another --base.")
        return folder
