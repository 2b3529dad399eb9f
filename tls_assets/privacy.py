"""Turns off the usage reports of the libraries that we load."""

import os
import sys

SILENT = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "VLLM_NO_USAGE_STATS": "1",
    "NNCF_CI": "1",
    # Otherwise transformers asks the hub to convert checkpoints that have no safetensors file.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}


def silence_usage_reports() -> None:
    """Sets the variables by which Dagster, Hugging Face, vLLM and OpenVINO are told to send nothing."""
    os.environ.update(SILENT)
    # OpenVINO reports on import and has no variable for this, but it uses a stub when its reporter can't be imported.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
