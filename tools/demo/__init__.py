"""Make the bundled demo."""

import os

import sebench  # noqa: F401 (switches off onnxruntime's telemetry before any module here imports it)

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
