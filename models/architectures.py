"""The kinds of extractor. All that the rest of factmill knows of one is its row here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from .records import Extractor

if TYPE_CHECKING:
    from .evaluation.scoring import Results
    from .folder import ModelFolder
    from .training.examples import Example
    from .training.job import Job


class Runtime(Protocol):
    """The module `extractors/NAME/runtime.py`."""

    #: The files that `compile_into` adds to a copy of the model's folder.
    COMPILED: Sequence[str]
    compile_into: Callable[["ModelFolder"], None]
    #: Takes the compiled folder, the threads, a GPU's address, and the tokens in one of its batches.
    load: Callable[["ModelFolder", int, str | None, int], Extractor]
    #: Only where the architecture is not `trained`. Takes what follows "NAME:" in the model's name.
    built_in: Callable[[str], "ModelFolder"]


class Trainer(Protocol):
    """The module `extractors/NAME/custom.py`."""

    train: Callable[["Job"], "ModelFolder"]
    #: Only where the architecture `classifies`. Takes the examples and the floor.
    score: Callable[["ModelFolder", Sequence["Example"], float], "Results"]


@dataclass(frozen=True)
class Architecture:
    name: str
    #: Its models come from `train`. Otherwise its name is a model's.
    trained: bool = True
    #: Without `--base`, training starts from the default model.
    continues_default: bool = False
    #: It is scored on given pairs of mentions, and need not find them.
    classifies: bool = False
    #: It stores an encoding of each sentence, and a knowledge base pools those over all its documents.
    pools: bool = False
    #: Raise it when a change to the code gives other evidence for the same model and text. Each knowledge base with
    #: such a model then reads its documents again.
    rules: int = 1

    # Each is imported when it is needed, since most load PyTorch.
    @property
    def runtime(self) -> Runtime:
        return cast(Runtime, import_module(f".extractors.{self.name}.runtime", __package__))

    @property
    def trainer(self) -> Trainer:
        return cast(Trainer, import_module(f".extractors.{self.name}.custom", __package__))


ARCHITECTURES = {
    architecture.name: architecture
    for architecture in (
        Architecture("joint", continues_default=True),
        Architecture("seq2seq"),
        Architecture("bag", classifies=True, pools=True),
        Architecture("open", trained=False),
    )
}
