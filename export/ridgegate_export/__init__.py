"""Ridgegate's offline stage: synthetic prints, training, ONNX export and benchmarks."""

import ridgegate  # noqa: F401  (turns onnxruntime's telemetry off before anything loads it)
