"""Opens a stored `bag` model for extraction."""

from factmill.conf.errors import UsageError
from factmill.models.folder import ModelFolder
from factmill.models.records import Extractor
from factmill.models.text.parsing.folder import BUNDLED, bundle_parser, bundled_parser

COMPILED = (BUNDLED,)


def compile_into(bundle: ModelFolder) -> None:
    bundle_parser(bundle.manifest["design"]["parser"], bundle.path)


def load(bundle: ModelFolder, threads: int, gpu: str | None, gpu_batch_tokens: int) -> Extractor:
    try:
        import torch
    except ImportError as error:
        raise UsageError("A bag model needs PyTorch. Install factmill with its `train` extra.") from error
    from factmill.models.nn.devices import card

    from .extractor import BagExtractor
    from .model import BagModel

    torch.set_num_threads(threads)
    model = BagModel.load(bundle)
    if gpu is not None:
        model.network.to(card(gpu))
    return BagExtractor(model, bundled_parser(bundle.path).load(threads, gpu))
