"""Asks many servers at once what they serve, and gives up on those that hang."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from threading import Lock, Thread

from tls_assets.errors import ModelError
from tls_assets.llm.identity import Identities, Identity
from tls_assets.llm.settings import ModelSettings


class TimedIdentities(Identities):
    """Looks up each model once, for any number of threads, and waits no longer than `seconds` from now."""

    def __init__(self, folder: Path, seconds: float) -> None:
        # A model that can't be reached is a reason to skip: going on with the last revision could hide a change.
        super().__init__(folder, offline_ok=False)
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._lookups: dict[Hashable, Future[Identity]] = {}
        self._lock = Lock()

    def of_model(self, settings: ModelSettings) -> Identity:
        place = f"the server at {settings.base_url}" if settings.base_url else settings.model
        return self._in_time(settings.model_dump_json(), place, partial(super().of_model, settings))

    def of_encoder(self, model: str) -> Identity:
        return self._in_time(model, model, partial(super().of_encoder, model))

    def _in_time(self, key: str, place: str, look_up: Callable[[], Identity]) -> Identity:
        with self._lock:
            if key not in self._lookups:
                self._lookups[key] = Future()
                # An executor's threads would keep the process from ending while a server hangs.
                Thread(target=_settle, args=(self._lookups[key], look_up), daemon=True).start()
        try:
            return self._lookups[key].result(max(0, self._deadline - time.monotonic()))
        except TimeoutError:
            raise ModelError(f"{place} gave no answer in {self._seconds:g} s") from None


def _settle(future: Future[Identity], look_up: Callable[[], Identity]) -> None:
    try:
        future.set_result(look_up())
    except Exception as error:
        future.set_exception(error)
