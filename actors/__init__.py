"""What runs on a node and a gateway. Nothing here knows whether it is simulated."""

import os

# Read when onnxruntime loads. Without it, each process reports to Microsoft and keeps an identifier on disk.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
