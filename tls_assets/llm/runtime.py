"""The engines and encoders of one process, loaded on first use."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from tls_assets.errors import InputError
from tls_assets.files import user_cache
from tls_assets.llm.batch import BatchFolder, BatchModel
from tls_assets.llm.budget import Budget
from tls_assets.llm.cache import CallCache
from tls_assets.llm.model import Model, Usage
from tls_assets.llm.rehearsal import Rehearsal
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Engine, Identity
from tls_assets.llm.weights import fetch
from tls_assets.privacy import silence_usage_reports
from tls_assets.progress import bar

log = logging.getLogger(__name__)

_ENCODE_AT_ONCE = 512
# Loading takes seconds and they are small, so encoders outlive a run.
_ENCODERS: dict[Identity, Any] = {}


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
        self._turn: FileLock | None = None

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
        """Unit vectors, one row for each text."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        if identity not in _ENCODERS:
            _ENCODERS[identity] = _load_encoder(model, identity)
        distinct = list(dict.fromkeys(texts))
        parts = []
        with bar("encoding", len(distinct), "text") as progress:
            for start in range(0, len(distinct), _ENCODE_AT_ONCE):
                batch = distinct[start : start + _ENCODE_AT_ONCE]
                parts.append(_ENCODERS[identity].encode(batch, normalize_embeddings=True, show_progress_bar=False))
                progress.update(len(batch))
        row = {text: n for n, text in enumerate(distinct)}
        return np.concatenate(parts).astype(np.float32)[[row[text] for text in texts]]

    def close(self) -> None:
        if self._engine:
            self._engine[1].close()
            self._engine = None
        if self._turn:
            self._turn.release()
            self._turn = None

    def engine(self, settings: ModelSettings, identity: Identity) -> Engine:
        """One engine at a time: a generator and a judge that differ would not both fit in memory."""
        if self._engine and self._engine[0] == (settings, identity):
            return self._engine[1]
        self.close()
        engine: Engine
        if own := settings.own_engine(identity):
            engine = own
        elif identity.engine == "server":
            from tls_assets.llm.server.engine import ServerEngine

            engine = ServerEngine(settings)
        elif identity.engine == "openvino":
            from tls_assets.llm.openvino_engine import OpenVinoEngine

            self._wait_for_turn()
            engine = OpenVinoEngine(settings, identity)
        elif identity.engine == "vllm":
            from tls_assets.llm.vllm_engine import VllmEngine

            self._wait_for_turn()
            engine = VllmEngine(settings, identity)
        else:
            from tls_assets.llm.transformers_engine import TransformersEngine

            self._wait_for_turn()
            engine = TransformersEngine(settings, identity)
        self._engine = (settings, identity), engine
        return engine

    def _wait_for_turn(self) -> None:
        """A lock and not a Dagster pool, which would miss runs from the command line and hold up runs on servers."""
        user_cache().mkdir(parents=True, exist_ok=True)
        self._turn = FileLock(user_cache() / "embedded-model.lock", thread_local=False)
        try:
            self._turn.acquire(timeout=0)
        except Timeout:
            log.info("Another run is using an embedded model on this machine. Waiting for it to end.")
            self._turn.acquire()


def _load_encoder(model: str, identity: Identity) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    folder = fetch(model, identity)
    try:
        return SentenceTransformer(str(folder), local_files_only=True)
    except (OSError, ValueError) as error:
        raise InputError(f"{model}: not an encoder that sentence-transformers can load ({str(error)[:200]})") from None
