"""Finds out what a model is, from the hub, its folder or its server."""

import hashlib
import logging
import shutil
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from tls_assets.errors import InputError, ModelError
from tls_assets.extras import require
from tls_assets.files import digest, fingerprint, write_json
from tls_assets.llm.cache import remembered
from tls_assets.llm.settings import LARGE_CONTEXT, SMALL_CONTEXT, ModelSettings
from tls_assets.llm.types import Identity
from tls_assets.llm.weights import cached_commit, hub_commit, positions

log = logging.getLogger(__name__)

_EXTRAS = {"openvino": "openvino_genai", "vllm": "vllm"}
_ENCODER = "sentence-transformers"
_MOST_EMBEDDED_CONTEXT = 16_384
"""The default context of an embedded model that could read more. Memory and time grow with it."""


@dataclass(frozen=True)
class Alias:
    """An identity that a migrated workspace holds answers under, and how to know its model again."""

    identity: Identity
    revision: str | None
    """The revision that a look-up gives for it. None until a server has been seen to be the one."""
    precisions: list[str]
    sightings: list[str]
    """The files that it was remembered in. Their names are hashes of the addresses where it was seen."""
    keeps_context: bool = True
    """Whether results are stored under it too. Their keys hold the context, whose default used to be small."""


class Identities:
    """Looks models up, and remembers in a folder what it last saw, so that reruns work offline."""

    def __init__(self, folder: Path, *, offline_ok: bool = True) -> None:
        self._folder = folder
        self._offline_ok = offline_ok
        self._known: dict[tuple[ModelSettings, str], Identity] = {}

    def of_model(self, settings: ModelSettings) -> Identity:
        """Returns the identity of a generator or judge."""
        if not settings.batch:
            return self._resolve(settings, *_choose_engine(settings))
        if "model" not in settings.model_fields_set:
            raise InputError("with a `batch` folder, name the model that answers: add --model NAME, or set `model`")
        revision = f"stated:{settings.revision}" if settings.revision else "unreported"
        return Identity(settings.model, revision, "batch", "", settings.context or LARGE_CONTEXT)

    def of_encoder(self, model: str) -> Identity:
        """Returns the identity of a sentence encoder."""
        # Said now, and not after a generator has been paid for the snippets to encode.
        require(f"the encoder {model}", "sentence_transformers")
        return self._resolve(ModelSettings(model=model, context=SMALL_CONTEXT), _ENCODER, "")

    def _resolve(self, settings: ModelSettings, engine: str, precision: str) -> Identity:
        if known := self._known.get((settings, engine)):
            return known
        path = self._folder / _sighting(settings, engine, precision)
        last_seen = remembered(path, Identity)
        try:
            if settings.base_url:
                identity = self._served(settings, last_seen)
            else:
                identity = self._local(settings, engine, precision, last_seen)
            if identity != last_seen:
                write_json(path, asdict(identity))
        except ModelError as error:
            downloaded = None if settings.base_url else cached_commit(settings)
            if not (self._offline_ok and (last_seen or downloaded)):
                raise
            identity = last_seen or self._of_files(settings, settings.model, str(downloaded), engine, precision)
            log.info(f"{error}. Going on with the revision last seen: {identity}")
        return self._known.setdefault((settings, engine), identity)

    def _served(self, settings: ModelSettings, last_seen: Identity | None) -> Identity:
        from tls_assets.llm.server.connection import Connection
        from tls_assets.llm.server.listing import served

        with closing(Connection(settings)) as connection:
            found, listed = served(connection, settings.retries)
        found = self._aliased(settings, found)
        if not listed and last_seen and (last_seen.model, last_seen.revision) != (found.model, found.revision):
            raise ModelError(f"the server at {settings.base_url} no longer lists {settings.model!r}")
        return found

    def _local(self, settings: ModelSettings, engine: str, precision: str, last_seen: Identity | None) -> Identity:
        if (folder := Path(settings.model)).is_dir():
            return self._of_files(settings, folder.name, self._hash_folder(folder), engine, precision)
        commit = hub_commit(settings, last_seen.revision if last_seen else cached_commit(settings))
        return self._of_files(settings, settings.model, commit, engine, precision)

    def _of_files(self, settings: ModelSettings, name: str, revision: str, engine: str, precision: str) -> Identity:
        own = None if engine == _ENCODER else positions(settings.model, revision)
        context = min(settings.context or _MOST_EMBEDDED_CONTEXT, own or settings.context or SMALL_CONTEXT)
        return self._aliased(settings, Identity(name, revision, engine, precision, context))

    def _aliased(self, settings: ModelSettings, found: Identity) -> Identity:
        """Returns the identity that the workspace already holds a model's answers under, or else the one found."""
        for path in sorted(self._folder.glob("aliases/*.json")):
            alias = remembered(path, Alias)
            if not alias or (alias.identity.model, alias.identity.engine) != (found.model, found.engine):
                continue
            seen_here = _sighting(settings, found.engine, found.precision) in alias.sightings
            # A server that names the folder that it loaded is known by that, wherever it has moved.
            if alias.revision is None and not settings.revision and (seen_here or "=" in found.model):
                write_json(path, asdict(alias := replace(alias, revision=found.revision)))
            precisions = alias.precisions if settings.dtype == "auto" else [alias.identity.precision]
            if alias.revision == found.revision and found.precision in precisions:
                if alias.keeps_context and not settings.context and found.context > SMALL_CONTEXT:
                    log.info(f"{found.model} keeps this workspace's context of {SMALL_CONTEXT}, until you set one.")
                    return replace(alias.identity, context=SMALL_CONTEXT)
                return replace(alias.identity, context=found.context)
        return found

    def _hash_folder(self, folder: Path) -> str:
        """Returns the hash of a folder's files. It is computed again only when a file's size or time has changed."""
        memo = self._folder / f"folder-{fingerprint(folder)}.json"
        if known := remembered(memo, str):
            return known
        hashes = {}
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if path.is_file() and not any(part.startswith(".") for part in name.parts):
                with path.open("rb") as file:
                    hashes[name.as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
        write_json(memo, digest(hashes))
        return digest(hashes)


def _sighting(settings: ModelSettings, *engine: str) -> str:
    """Returns the name of the file that caches the identity last found for these settings."""
    context = settings.context or SMALL_CONTEXT
    return f"{digest([settings.model, settings.base_url, settings.revision, context, engine])}.json"


def _choose_engine(settings: ModelSettings) -> tuple[str, str]:
    """Returns the engine and the precision that the settings mean on this machine."""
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
