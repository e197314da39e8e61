"""Opens a stored `joint` model for extraction."""

from safetensors.numpy import load_file
from tokenizers import Tokenizer

from factmill.conf.errors import UsageError
from factmill.models.folder import WEIGHTS, ModelFolder
from factmill.models.nn.base import EMBEDDINGS, TOKENIZER, find_base
from factmill.models.nn.onnx import compile_graph
from factmill.models.text.windows import Windower

from .confidence import Calibration
from .extractor import JointExtractor
from .onnx_runner import OnnxRunner
from .reading import Runner

PARTS = ("encoder", "relator")
COMPILED = (TOKENIZER, EMBEDDINGS, *(f"{part}.int8.onnx" for part in PARTS))


def compile_into(bundle: ModelFolder) -> None:
    if reference := bundle.manifest["base"]:
        find_base(**reference).copy_into(bundle.path)
    weights = load_file(bundle.path / WEIGHTS)
    heads = bundle.manifest["encoder"].get("num_attention_heads", 0)
    for part in PARTS:
        own = {name.removeprefix(f"{part}."): array for name, array in weights.items() if name.startswith(part)}
        compile_graph(bundle.path / f"{part}.onnx", own, bundle.path / f"{part}.int8.onnx", heads)


def load(bundle: ModelFolder, threads: int, gpu: str | None, gpu_batch_tokens: int) -> JointExtractor:
    runner = OnnxRunner(bundle.path, threads) if gpu is None else _gpu_runner(bundle, gpu, gpu_batch_tokens)
    windower = Windower(Tokenizer.from_file(str(bundle.path / TOKENIZER)))
    calibration = Calibration(**bundle.manifest["calibration"])
    return JointExtractor(runner, windower, bundle.schema, calibration, bundle.manifest.get("verbatim", False))


def _gpu_runner(bundle: ModelFolder, gpu: str, batch_tokens: int) -> Runner:
    try:
        from factmill.models.nn.devices import card

        from .model import JointModel
        from .torch_runner import TorchRunner
    except ImportError as error:
        raise UsageError(f"A GPU needs {error.name}. Install factmill with its `train` extra.") from error
    return TorchRunner([JointModel.load(bundle).network.to(card(gpu))], batch_tokens)
