"""Opens a stored `seq2seq` model for extraction."""

from factmill.conf.errors import UsageError
from factmill.models.folder import ModelFolder
from factmill.models.records import Extractor

#: The folder is complete as it is.
COMPILED = ()


def load(bundle: ModelFolder, threads: int, gpu: str | None, gpu_batch_tokens: int) -> Extractor:
    try:
        import torch

        from factmill.models.nn.devices import card

        from .int8 import quantize
        from .model import Seq2seqModel
    except ImportError as error:
        raise UsageError(f"A seq2seq model needs {error.name}. Install factmill with its `train` extra.") from error
    model = Seq2seqModel.load(bundle)
    if gpu is not None:
        model.network.to(card(gpu))
        # Every beam of a passage keeps its own keys.
        return model.extractor(gpu_batch_tokens // model.beams)
    torch.set_num_threads(threads)
    quantize(model.network)
    return model.extractor()
