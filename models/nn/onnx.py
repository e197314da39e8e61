"""ONNX graphs that hold no weights, so that a model folder stores those once and compiles without PyTorch."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import onnxruntime
    import torch


def export_graph(
    module: "torch.nn.Module", inputs: Mapping[str, tuple[Any, dict[int, str]]], outputs: Sequence[str], path: Path
) -> None:
    """Trace `module` on `inputs`, each an example and the names of its free dimensions. Weights become inputs."""
    import onnx
    import torch

    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            path,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            export_params=False,
            do_constant_folding=False,
            opset_version=20,
            dynamo=False,
        )
    graph = onnx.load(path)
    for number, node in enumerate(graph.graph.node):
        node.name = str(number)
    onnx.save(graph, path)


def compile_graph(graph: Path, weights: Mapping[str, np.ndarray], path: Path, heads: int, int8: bool = True) -> None:
    """Put the weights into a graph, and store its matrix products in int8. Its self-attention has `heads` heads."""
    import onnx
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    from .attention import with_fused_attention

    model = onnx.load(graph)
    for value in [value for value in model.graph.input if value.name in weights]:
        model.graph.input.remove(value)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights[value.name].astype(np.float32), value.name))
    # Basic optimisation folds the transposes of the weights, and suits every processor.
    options = _options()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    if not int8:
        return
    logging.disable(logging.WARNING)
    try:
        # Seven bits per weight: without VNNI, products of eight can saturate.
        quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
    onnx.save(with_fused_attention(onnx.load(path), heads), path)


def open_session(path: Path, threads: int) -> "onnxruntime.InferenceSession":
    import onnxruntime

    options = _options()
    options.intra_op_num_threads = threads
    # A pattern is kept per input shape, and nearly every window has its own.
    options.enable_mem_pattern = False
    # That fused kernel is several times slower than the two that it replaces.
    slower = ["SkipLayerNormFusion"]
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


def _options() -> "onnxruntime.SessionOptions":
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # The caller's program may have imported it before factmill.
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    return options
