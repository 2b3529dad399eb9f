"""A model's files on this machine, downloaded on first use."""

import logging
from pathlib import Path

from tls_assets.errors import ModelError
from tls_assets.llm.types import Identity

log = logging.getLogger(__name__)

_WANTED = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]
_UNWANTED = ["onnx/*", "openvino/*", "original/*", "consolidated*"]


def fetch(model: str, identity: Identity) -> Path:
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    config = try_to_load_from_cache(model, "config.json", revision=identity.revision)
    if isinstance(config, str) and _is_whole(Path(config).parent):
        return Path(config).parent
    wanted = {"revision": identity.revision, "allow_patterns": _WANTED, "ignore_patterns": _UNWANTED}
    try:
        with disable_progress_bars():
            size = sum(
                file.file_size for file in snapshot_download(model, dry_run=True, **wanted) if file.will_download
            )
        if size:
            log.info(f"Downloading {model} from Hugging Face, once: {size / 1e9:.2f} GB")
        folder = Path(snapshot_download(model, **wanted))
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it is built on.
        raise ModelError(f"{model} could not be downloaded: {error}") from None
    (folder / ".tls-whole").touch()
    return folder


def _is_whole(folder: Path) -> bool:
    """The hub's cache doesn't record whether a download was interrupted, so we leave a mark after a whole one."""
    return (folder / ".tls-whole").exists()


def weight_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*.safetensors"))


def warn_if_short_of_memory(needed: float, what: str) -> None:
    import psutil

    free = psutil.virtual_memory().available
    if needed > free:
        log.info(
            f"Warning: {what} needs about {needed / 1e9:.0f} GB of memory and {free / 1e9:.0f} GB is free. "
            "The extra [openvino], a smaller model or a server needs less."
        )
