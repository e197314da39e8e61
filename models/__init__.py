"""Text and tensors, without Spark: extractors, training and scoring."""

import os

# ONNX Runtime and the hub's client report to their makers unless these are set before they are imported. Only this
# package imports them, so every process that loads one, a worker too, has come through here.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
