"""Replaces each traced self-attention in an ONNX graph with the one operator, which copies less."""

import onnx
from onnx import ModelProto, NodeProto

#: The operators from the attention's output back to its scores, by each one's first input.
_PATTERN = ["Reshape", "Transpose", "MatMul", "Softmax", "Mul", "MatMul"]
_OPSET = 23


def with_fused_attention(model: ModelProto, heads: int) -> ModelProto:
    """Only BERT's plain kind is replaced. One with a mask or a position bias has other operators, and stays."""
    makers = {name: node for node in model.graph.node for name in node.output}
    constants = {each.name: each for each in model.graph.initializer}

    def chain(name: str, length: int) -> list[NodeProto]:
        node = makers.get(name)
        return [node, *chain(node.input[0], length - 1)] if node and node.input and length else []

    for node in model.graph.node:
        found = chain(node.output[0], len(_PATTERN))
        if [each.op_type for each in found] != _PATTERN or found[4].input[1] not in constants:
            continue
        splits = [chain(name, 2) for name in (*found[5].input, found[2].input[1])]
        if all([each.op_type for each in split] == ["Transpose", "Reshape"] for split in splits):
            inputs, scale = [split[1].input[0] for split in splits], constants[found[4].input[1]]
            shape = {"q_num_heads": heads, "kv_num_heads": heads, "scale": onnx.numpy_helper.to_array(scale).item()}
            node.CopyFrom(onnx.helper.make_node("Attention", inputs, node.output, **shape))
    next(each for each in model.opset_import if not each.domain).version = _OPSET
    ends = ([each.name for each in values] for values in (model.graph.input, model.graph.output))
    return onnx.utils.Extractor(model).extract_model(*ends)
