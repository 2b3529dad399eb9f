"""Finds out what a model is, from the hub, its folder or its server."""

import hashlib
import logging
import shutil
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from tls_assets.errors import InputError, ModelError
from tls_assets.extras import require
from tls_assets.files import digest, fingerprint, write_json
from tls_assets.llm.settings import LARGE_CONTEXT, ModelSettings
from tls_assets.llm.types import Identity

log = logging.getLogger(__name__)

T = TypeVar("T")

_HUB_TIMEOUT = 5
_EXTRAS = {"openvino": "openvino_genai", "vllm": "vllm"}


class Identities:
    """Remembers each answer, so that reruns work offline."""

    def __init__(self, folder: Path, *, offline_ok: bool = True) -> None:
        self._folder = folder
        self._offline_ok = offline_ok
        self._known: dict[Path, Identity] = {}

    def of_model(self, settings: ModelSettings) -> Identity:
        if settings.batch:
            return _through_files(settings)
        engine, precision = _choose_engine(settings)
        if engine == "transformers" and settings.dtype == "auto":
            from tls_assets.llm.hardware import former_precision

            # A workspace goes on in the precision that it has answers in.
            if self._path(settings, engine, former_precision()).exists():
                precision = former_precision()
        return self._resolve(settings, engine, precision)

    def of_encoder(self, model: str) -> Identity:
        # Said now, and not after a generator has been paid for the snippets to encode.
        require(f"the encoder {model}", "sentence_transformers")
        return self._resolve(ModelSettings(model=model), "sentence-transformers", "")

    def _path(self, settings: ModelSettings, *engine: str) -> Path:
        key = digest([settings.model, settings.base_url, settings.revision, settings.context or 4096, engine])
        return self._folder / f"{key}.json"

    def _resolve(self, settings: ModelSettings, engine: str, precision: str) -> Identity:
        path = self._path(settings, engine, precision)
        if path in self._known:
            return self._known[path]
        last_seen = _remembered(path, Identity)
        try:
            if settings.base_url:
                identity = self._served(settings, last_seen)
            else:
                identity = self._local(settings, engine, precision)
            if identity != last_seen:
                write_json(path, asdict(identity))
        except ModelError as error:
            if not self._offline_ok:
                raise
            if last_seen:
                identity = last_seen
            elif not settings.base_url and (commit := _cached_commit(settings)):
                identity = Identity(settings.model, commit, engine, precision, settings.context or 4096)
            else:
                raise
            log.info(f"{error}. Going on with the revision last seen: {identity}")
        self._known[path] = identity
        return identity

    def _served(self, settings: ModelSettings, last_seen: Identity | None) -> Identity:
        from tls_assets.llm.server.listing import served

        found = served(settings)
        if not found.listed and last_seen not in (None, found.identity):
            raise ModelError(f"the server at {settings.base_url} no longer lists {settings.model!r}")
        if found.identity == found.by_name:
            return found.identity
        # Where answers are stored under a bare name, the first weights seen behind it are taken to have given them.
        heir = self._folder / f"heir-{digest(asdict(found.by_name))}.json"
        if not _remembered(heir, Identity) and any(
            _remembered(path, Identity) == found.by_name for path in self._folder.glob(f"{'?' * 32}.json")
        ):
            write_json(heir, asdict(found.identity))
        return found.by_name if _remembered(heir, Identity) == found.identity else found.identity

    def _local(self, settings: ModelSettings, engine: str, precision: str) -> Identity:
        folder = Path(settings.model)
        if folder.is_dir():
            return Identity(folder.name, self._hash_folder(folder), engine, precision, settings.context or 4096)
        return Identity(settings.model, _hub_commit(settings), engine, precision, settings.context or 4096)

    def _hash_folder(self, folder: Path) -> str:
        """Hashing gigabytes takes a while, so it is done again only when a file's size or time has changed."""
        memo = self._folder / f"folder-{fingerprint(folder)}.json"
        if known := _remembered(memo, str):
            return known
        hashes = {}
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if path.is_file() and not any(part.startswith(".") for part in name.parts):
                with path.open("rb") as file:
                    hashes[name.as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
        write_json(memo, digest(hashes))
        return digest(hashes)


def _through_files(settings: ModelSettings) -> Identity:
    if "model" not in settings.model_fields_set:
        raise InputError("with a `batch` folder, name the model that answers: add --model NAME, or set `model`")
    revision = f"stated:{settings.revision}" if settings.revision else "unreported"
    return Identity(settings.model, revision, "batch", "", settings.context or LARGE_CONTEXT)


def _remembered(path: Path, kind: type[T]) -> T | None:
    try:
        return TypeAdapter(kind).validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        log.info(f"{path} is damaged. Its model will be looked up again.")
        path.unlink(missing_ok=True)
        return None


def _choose_engine(settings: ModelSettings) -> tuple[str, str]:
    if settings.base_url:
        return "server", ""
    if settings.engine in _EXTRAS:
        require(f'the engine "{settings.engine}"', _EXTRAS[settings.engine], extra=settings.engine)
    require(f"the model {settings.model}", "torch", "transformers")
    installed = {name for name, module in _EXTRAS.items() if find_spec(module)}
    may_be_openvino = settings.engine == settings.dtype == "auto" and "openvino" in installed
    # Importing torch takes seconds, which a run with nothing to do shouldn't pay just to learn that there is no GPU.
    if settings.engine == "openvino" or (may_be_openvino and not shutil.which("nvidia-smi")):
        return "openvino", "int8"
    from tls_assets.llm.hardware import best_precision, device

    if may_be_openvino and device() != "cuda":
        return "openvino", "int8"
    vllm = settings.engine == "vllm" or (settings.engine == "auto" and "vllm" in installed and device() == "cuda")
    return "vllm" if vllm else "transformers", best_precision() if settings.dtype == "auto" else settings.dtype


def _hub_commit(settings: ModelSettings) -> str:
    from huggingface_hub import HfApi
    from huggingface_hub.errors import HFValidationError

    try:
        return str(HfApi().model_info(settings.model, revision=settings.revision, timeout=_HUB_TIMEOUT).sha)
    except HFValidationError:
        raise InputError(f"model {settings.model!r} is neither a folder nor a name on Hugging Face") from None
    except Exception as error:  # The hub's client raises the errors of whichever HTTP library it is built on.
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            raise InputError(
                f"model {settings.model!r} is not a folder, and Hugging Face has no such model or revision open to you"
            ) from None
        raise ModelError(f"Hugging Face can't be reached for {settings.model} ({type(error).__name__})") from None


def _cached_commit(settings: ModelSettings) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(settings.model, "config.json", revision=settings.revision)
    return Path(config).parent.name if isinstance(config, str) else None
