"""Converts a model to OpenVINO's format, once, into the user's cache."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tls_assets.errors import ModelError
from tls_assets.files import user_cache
from tls_assets.llm.types import Identity
from tls_assets.llm.weights import fetch, warn_if_short_of_memory, weight_bytes

log = logging.getLogger(__name__)

# In a process of its own, which gives back the memory that converting takes.
_EXPORT = (
    "from tls_assets.privacy import silence_usage_reports; silence_usage_reports();"
    "from optimum.commands.optimum_cli import main; main()"
)


def converted(model: str, identity: Identity) -> Path:
    """Returns the folder of a model in OpenVINO's format, and converts it first if need be."""
    if (Path(model) / "openvino_model.xml").exists():
        return Path(model)
    target = user_cache() / "openvino" / f"{identity.revision}-{identity.precision}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            _export(fetch(model, identity), target, identity)
    return target


def _export(source: Path, target: Path, identity: Identity) -> None:
    size = weight_bytes(source)
    warn_if_short_of_memory(2 * size, f"converting {identity.model}")
    log.info(f"Converting {identity.model} for OpenVINO, once: about {1 + size / 2e9:.0f} min, into {target}")
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    options = ["--task", "text-generation-with-past", "--weight-format", identity.precision]
    command = [sys.executable, "-c", _EXPORT, "export", "openvino", "--model", str(source), *options, str(partial)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise ModelError(f"{identity.model} could not be converted for OpenVINO ({cause}). Try engine=transformers")
    partial.rename(target)
