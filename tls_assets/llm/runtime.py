"""The models, engines and encoders of one run, loaded on first use."""

import logging
import os
import socket
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from filelock import FileLock

from tls_assets.files import digest, user_cache
from tls_assets.llm.batch import BatchFolder, BatchModel
from tls_assets.llm.budget import Budget
from tls_assets.llm.cache import CallCache
from tls_assets.llm.claims import is_held
from tls_assets.llm.model import Model, Usage
from tls_assets.llm.rehearsal import Rehearsal
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Engine, Identity
from tls_assets.llm.weights import fetch, loading
from tls_assets.privacy import silence_usage_reports
from tls_assets.progress import bar

log = logging.getLogger(__name__)

_ENGINES = {
    "server": "tls_assets.llm.server.engine:ServerEngine",
    "openvino": "tls_assets.llm.engines.openvino_engine:OpenVinoEngine",
    "vllm": "tls_assets.llm.engines.vllm_engine:VllmEngine",
    "transformers": "tls_assets.llm.engines.transformers_engine:TransformersEngine",
}
"""Each engine's class by name, so that only the libraries of the one in use are imported."""
EMBEDDED_ENGINES = ("openvino", "vllm", "transformers")
_ENCODE_AT_ONCE = 512


def turn_lock() -> Path:
    """Returns the lock at which runs take turns with an embedded model: one for each machine and choice of GPUs."""
    place = digest([socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES")])
    return user_cache() / f"embedded-model-{place[:8]}.lock"


class Runtime:
    """Holds what one run's stages share: the call cache, the budget, the batch folders and the loaded engine.

    `remote_budget` is the most calls that it may make to remote servers. A rehearsal makes none at all.
    """

    def __init__(self, calls: Path, *, rehearsal: bool = False, remote_budget: int | None = None) -> None:
        silence_usage_reports()
        self._rehearsal = rehearsal
        self.cache = CallCache(calls)
        self.budget = Budget(remote_budget)
        self.batches: dict[Path, BatchFolder] = {}
        """The open batch folders. Runs that are given the same dict gather their requests in one file."""
        self._engine: tuple[tuple[ModelSettings, Identity], Engine] | None = None
        self._turn = FileLock(turn_lock(), thread_local=False)
        self._queue = turn_lock().with_suffix(".wanted")

    def model(self, settings: ModelSettings, identity: Identity, usage: Usage, label: str) -> Model:
        """Returns a model for one stage, which counts into `usage`. Its engine is loaded at its first call."""
        parts = settings, identity, partial(self.engine, settings, identity), self.cache, self.budget, usage, label
        if self._rehearsal:
            return Rehearsal(*parts)
        if identity.engine != "batch" or not settings.batch:
            return Model(*parts)
        if settings.batch not in self.batches:
            self.batches[settings.batch] = BatchFolder(settings.batch)
        return BatchModel(*parts, self.batches[settings.batch])

    def encode(self, model: str, identity: Identity, texts: list[str]) -> np.ndarray:
        """Returns a sentence encoder's unit vectors, one row for each text."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        encoder, distinct, parts = _encoder(model, identity), list(dict.fromkeys(texts)), []
        with bar("encoding", len(distinct), "text") as progress:
            for start in range(0, len(distinct), _ENCODE_AT_ONCE):
                batch = distinct[start : start + _ENCODE_AT_ONCE]
                parts.append(encoder.encode(batch, normalize_embeddings=True, show_progress_bar=False))
                progress.update(len(batch))
        row = {text: n for n, text in enumerate(distinct)}
        return np.concatenate(parts).astype(np.float32)[[row[text] for text in texts]]

    def engine(self, settings: ModelSettings, identity: Identity) -> Engine:
        """Returns a model's engine. It closes any other, since a generator and a judge may not both fit in memory."""
        if not (self._engine and self._engine[0] == (settings, identity)):
            self.close()
            if identity.engine in EMBEDDED_ENGINES:
                self._wait_for_turn()
            engine = settings.own_engine(identity) or resolve_name(_ENGINES[identity.engine])(settings, identity)
            self._engine = (settings, identity), engine
        return self._engine[1]

    def keeps_others_waiting(self) -> bool:
        """Says whether this holds an embedded model while another run waits for its turn."""
        return self._turn.is_locked and is_held(self._queue)

    def close(self) -> None:
        """Unloads the engine, and ends this run's turn. The next call would load it again."""
        if self._engine:
            self._engine[1].close()
            self._engine = None
        self._turn.release(force=True)

    def _wait_for_turn(self) -> None:
        # A Dagster pool would miss runs from the command line, and hold up runs on servers.
        if is_held(turn_lock()):
            log.info("Another run is using an embedded model on this machine. Waiting for it to end.")
        with FileLock(self._queue):
            self._turn.acquire()


@cache
def _encoder(model: str, identity: Identity) -> Any:
    """Loads a sentence encoder. It is small and takes seconds to load, so it is kept for later runs."""
    from sentence_transformers import SentenceTransformer

    with loading(folder := fetch(model, identity), "an encoder that sentence-transformers"):
        return SentenceTransformer(str(folder), local_files_only=True)
