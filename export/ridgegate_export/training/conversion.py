"""From torch to ONNX, and from there to 8-bit arithmetic."""

import io
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from onnxruntime import quantization
from torch import nn

from ridgegate.arrays import Array
from ridgegate_export.packaging import OPSET, unwritten


def converted(network: nn.Module, example: Array, free_axes: Mapping[str, Sequence[int]]) -> bytes:
    """`free_axes` names the input and then each output, with the axes whose size may vary."""
    names, buffer = list(free_axes), io.BytesIO()
    axes = {name: {axis: f"{name}_{axis}" for axis in free} for name, free in free_axes.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        # The tracing exporter leaves no source paths in the file, and needs no onnxscript.
        torch.onnx.export(
            network.eval(),
            (torch.from_numpy(example),),
            buffer,  # type: ignore[arg-type]
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return buffer.getvalue()


def quantised(onnx: bytes, name: str, examples: Sequence[Array]) -> bytes:
    """Weights of seven bits, since with eight the sums saturate on x86 without VNNI."""

    class Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
        feeds = iter([{name: example} for example in examples])

        def get_next(self) -> dict[str, Array] | None:
            return next(self.feeds, None)

    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "bytes.onnx")
        source.write_bytes(onnx)
        quantization.quant_pre_process(source, source, skip_symbolic_shape=True)
        quantization.quantize_static(
            source,
            target,
            Examples(),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Add", "Clip", "Resize"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": 99.999, "CalibTensorRangeSymmetric": False},
        )
        return target.read_bytes()


@torch.no_grad()
def difference(network: nn.Module, onnx: bytes, example: Array) -> float:
    """The largest root mean square difference of any output from the network's own."""
    expected = network.eval()(torch.from_numpy(example))
    expected = expected if isinstance(expected, tuple) else (expected,)
    pairs = zip(expected, unwritten(onnx).run(example), strict=True)
    return max(float(np.sqrt(np.mean((ours.numpy() - theirs) ** 2))) for ours, theirs in pairs)
