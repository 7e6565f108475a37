"""Base model + adapter -> a cached, quantised ONNX engine. Nothing here imports torch."""

import os

# Both libraries report usage to their makers unless they find these set when they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
