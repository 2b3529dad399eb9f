"""Finds the hub commit that holds a model's files, and downloads them on first use."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tls_assets.errors import InputError, ModelError
from tls_assets.llm.settings import PINNED_REVISIONS, ModelSettings
from tls_assets.llm.types import Identity

log = logging.getLogger(__name__)

_WANTED = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]
_UNWANTED = ["onnx/*", "openvino/*", "original/*", "consolidated*", "LICENSE*", "NOTICE*", "*results*", "trainer_*"]
_HUB_TIMEOUT = 5


def hub_commit(settings: ModelSettings, known: str | None) -> str:
    """Returns the commit that identifies a hub model: `known` if its files are unchanged, or else the revision's."""
    pinned = None if settings.revision else PINNED_REVISIONS.get(settings.model)
    if pinned and known in (None, pinned):
        return pinned
    commit, files = _listing(settings.model, pinned or settings.revision)
    # Someone who names a commit is given that very one.
    if not known or known == commit or settings.revision == commit:
        return commit
    try:
        return known if files and all(files.values()) and _listing(settings.model, known)[1] == files else commit
    except NoSuchModel:
        return commit


class NoSuchModel(InputError, ModelError):
    """The hub refuses a model or revision. One that has been used before still runs, as it does offline."""


def _listing(model: str, revision: str | None) -> tuple[str, dict[str, str | None]]:
    """Returns a revision's commit, and the hash of each file of it that we would load."""
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import filter_repo_objects

    try:
        info = HfApi().model_info(model, revision=revision, timeout=_HUB_TIMEOUT, files_metadata=True)
    except HFValidationError:
        raise InputError(f"model {model!r} is neither a folder nor a name on Hugging Face") from None
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it is built on.
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            cause = "is not a folder, and Hugging Face has no such model or revision open to you"
            raise NoSuchModel(f"model {model!r} {cause}") from None
        raise ModelError(f"Hugging Face can't be reached for {model} ({type(error).__name__})") from None
    hashes = {file.rfilename: file.blob_id for file in info.siblings or []}
    loaded = filter_repo_objects(hashes, allow_patterns=_WANTED, ignore_patterns=_UNWANTED)
    return str(info.sha), {name: hashes[name] for name in loaded}


def cached_commit(settings: ModelSettings) -> str | None:
    """Returns the commit of a hub model that this machine has downloaded, if there is one."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    folder = Path(constants.HF_HUB_CACHE) / repo_folder_name(repo_id=settings.model, repo_type="model")
    reference = folder / "refs" / (settings.revision or "main")
    if reference.is_file():
        return reference.read_text()
    marks = sorted(folder.glob(f"snapshots/{settings.revision or '*'}/.tls-whole"), key=lambda m: m.stat().st_mtime)
    return marks[-1].parent.name if marks else None


def positions(model: str, revision: str) -> int | None:
    """Returns the most tokens that a model can read, where its configuration says."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    path = Path(model) / "config.json"
    if not Path(model).is_dir():
        try:
            with disable_progress_bars():
                path = Path(hf_hub_download(model, "config.json", revision=revision))
        except Exception as error:
            raise ModelError(f"{model}: its config.json could not be downloaded ({type(error).__name__})") from None
    try:
        config = json.loads(path.read_bytes())
        return int((config.get("text_config") or config)["max_position_embeddings"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def fetch(model: str, identity: Identity) -> Path:
    """Returns the folder with a model's files, and downloads them if need be."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    config = try_to_load_from_cache(model, "config.json", revision=identity.revision)
    # The hub's cache doesn't record whether a download was interrupted, so we leave a mark after a whole one.
    if isinstance(config, str) and Path(config).with_name(".tls-whole").exists():
        return Path(config).parent
    wanted = {"revision": identity.revision, "allow_patterns": _WANTED, "ignore_patterns": _UNWANTED}
    try:
        with disable_progress_bars():
            files = snapshot_download(model, dry_run=True, **wanted)
        if size := sum(file.file_size for file in files if file.will_download):
            log.info(f"Downloading {model} from Hugging Face, once: {size / 1e9:.2f} GB")
        folder = Path(snapshot_download(model, **wanted))
    except Exception as error:
        raise ModelError(f"{model} could not be downloaded: {error}") from None
    (folder / ".tls-whole").touch()
    return folder


@contextmanager
def loading(folder: Path, what: str = "a model that transformers") -> Iterator[None]:
    """Keeps transformers quiet, and turns its failure to load a folder into an error that names the folder."""
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: not {what} can load ({str(error)[:200]})") from None


def weight_bytes(folder: Path) -> int:
    """Returns the size of a model's weights on disk."""
    return sum(path.stat().st_size for path in folder.glob("*.safetensors"))


def warn_if_short_of_memory(needed: float, what: str) -> None:
    """Warns if fewer than `needed` bytes of memory are free."""
    import psutil

    if needed > (free := psutil.virtual_memory().available):
        log.warning(
            f"{what} needs about {needed / 1e9:.0f} GB of memory and {free / 1e9:.0f} GB is free. "
            "The extra [openvino], a smaller model or a server needs less."
        )
