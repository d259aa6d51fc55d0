"""A trained network as two ONNX graphs, for a CPU and for a GPU, over one set of int8 weights."""

import logging
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.helper import make_node
from onnxruntime.quantization import quantize_dynamic

from denyut_classifier.transformer import folder
from denyut_classifier.transformer.training.network import Network


def export(network: Network, path: Path) -> None:
    # The exporter's chatter is about its own internals, and nothing that a user can act on.
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as scratch:
            whole = _traced(network, Path(scratch) / "float.onnx")
            quantize_dynamic(
                whole,
                Path(scratch) / "int8.onnx",
                op_types_to_quantize=["MatMul", "Gather"],
                per_channel=True,
            )
            for_cpu, for_gpu = onnx.load(Path(scratch) / "int8.onnx"), onnx.load(whole)
    finally:
        logging.disable(logging.NOTSET)
    (path / folder.WEIGHTS).unlink(missing_ok=True)  # ONNX would append to it.
    onnx.save(for_cpu, path / folder.CPU_GRAPH, save_as_external_data=True, location=folder.WEIGHTS)
    # ONNX makes the file private, and a service may run as another user.
    shutil.copymode(path / folder.CPU_GRAPH, path / folder.WEIGHTS)
    _share_weights(for_gpu, onnx.load(path / folder.CPU_GRAPH, load_external_data=False))
    onnx.save(for_gpu, path / folder.GPU_GRAPH)


def _traced(network: Network, path: Path) -> Path:
    network.encoder.set_attn_implementation("eager")
    program = torch.onnx.export(
        network.eval(),
        (torch.ones(2, 9, dtype=torch.long),),
        input_names=["tokens"],
        output_names=["logits"],
        dynamic_shapes=({0: "rows", 1: "length"},),
        opset_version=21,
        verbose=False,
    )
    assert program
    model = program.model_proto
    # Stack traces, with the paths of the machine that trained it.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    onnx.save(model, path)
    return path


def _share_weights(floats: onnx.ModelProto, quantized: onnx.ModelProto) -> None:
    """CUDA has no kernels for dynamic int8, so its graph turns the weights to floats on loading."""
    stored = {tensor.name: tensor for tensor in quantized.graph.initializer}
    tensors, nodes = [], []
    for tensor in floats.graph.initializer:
        name = tensor.name
        if f"{name}_quantized" not in stored:
            tensors.append(stored.get(name, tensor))
            continue
        steps, zero, scale = (f"{name}_{part}" for part in ("quantized", "zero_point", "scale"))
        tensors += [stored[steps], stored[zero], stored[scale]]
        nodes += [
            make_node("Cast", [steps], [f"{steps}_float"], to=onnx.TensorProto.FLOAT),
            make_node("Cast", [zero], [f"{zero}_float"], to=onnx.TensorProto.FLOAT),
            make_node("Sub", [f"{steps}_float", f"{zero}_float"], [f"{name}_centred"]),
            make_node("Mul", [f"{name}_centred", scale], [name]),
        ]
    graph = floats.graph
    floats.graph.CopyFrom(
        onnx.helper.make_graph(
            [*nodes, *graph.node], graph.name, graph.input, graph.output, tensors
        )
    )
