"""Opens a stored `joint` model for extraction."""

from safetensors.numpy import load_file
from tokenizers import Tokenizer

from factmill.conf.errors import UsageError
from factmill.models.folder import WEIGHTS, ModelFolder
from factmill.models.nn.base import EMBEDDINGS, TOKENIZER, find_base
from factmill.models.nn.onnx import compile_graph

from .confidence import Calibration
from .extractor import JointExtractor
from .onnx_runner import OnnxRunner
from .reading import Habits, Runner

#: The detailer stays in float32: in int8, a fact's details would depend on which others pass.
_PRECISIONS = {"encoder": "int8", "relator": "int8", "detailer": "float32"}
PARTS = tuple(_PRECISIONS)
#: A format 1 model has no detailer.
COMPILED = (TOKENIZER, EMBEDDINGS, "encoder.int8.onnx", "relator.int8.onnx")


def compile_into(bundle: ModelFolder) -> None:
    if reference := bundle.manifest["base"]:
        find_base(**reference).copy_into(bundle.path)
    weights = load_file(bundle.path / WEIGHTS)
    heads = bundle.manifest["encoder"].get("num_attention_heads", 0)
    for part, precision in _PRECISIONS.items():
        own = {name.removeprefix(f"{part}."): array for name, array in weights.items() if name.startswith(part)}
        if own:
            compiled = bundle.path / f"{part}.{precision}.onnx"
            compile_graph(bundle.path / f"{part}.onnx", own, compiled, heads, int8=precision == "int8")


def load(bundle: ModelFolder, threads: int, gpu: str | None, gpu_batch_tokens: int) -> JointExtractor:
    runner = OnnxRunner(bundle.path, threads) if gpu is None else _gpu_runner(bundle, gpu, gpu_batch_tokens)
    tokenizer = Tokenizer.from_file(str(bundle.path / TOKENIZER))
    habits = Habits(**bundle.manifest.get("habits", {}))
    calibration = Calibration(**bundle.manifest["calibration"])
    return JointExtractor(runner, tokenizer, bundle.schema, calibration, habits, bundle.manifest.get("verbatim", False))


def _gpu_runner(bundle: ModelFolder, gpu: str, batch_tokens: int) -> Runner:
    try:
        from factmill.models.nn.devices import card

        from .model import JointModel
        from .torch_runner import TorchRunner
    except ImportError as error:
        raise UsageError(f"A GPU needs {error.name}. Install factmill with its `train` extra.") from error
    return TorchRunner(JointModel.load(bundle).network.to(card(gpu)), batch_tokens)
