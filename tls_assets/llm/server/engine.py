"""The engine for servers, which keeps as many requests in flight as the server bears."""

import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tls_assets.errors import ModelError, TlsError
from tls_assets.llm.server.connection import Connection, ServerError
from tls_assets.llm.server.dialect import Dialect
from tls_assets.llm.server.exchange import Exchange
from tls_assets.llm.server.listing import not_found, served
from tls_assets.llm.server.pace import Pace
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import SERVER_BYTES_A_TOKEN, Identity, Messages, Reply, Request, Working, estimated_tokens

log = logging.getLogger(__name__)


@dataclass
class _Flight:
    """One request on a thread of its own. `in_flight` counts those under way when it set off, itself included."""

    index: int
    exchange: Exchange
    in_flight: int
    seconds: float = 0.0
    outcome: Reply | Exception | None = None

    def run(self, landed: "queue.SimpleQueue[_Flight]") -> None:
        started = time.monotonic()
        try:
            self.outcome = self.exchange.reply()
        except Exception as error:
            self.outcome = error
        self.seconds = time.monotonic() - started
        landed.put(self)


class ServerEngine:
    """Sends requests to one server, and learns how it wants them worded and how fast it takes them."""

    def __init__(self, settings: ModelSettings, identity: Identity) -> None:
        self._identity = identity
        self._connection = Connection(settings)
        self.dialect = Dialect()
        self.pace = Pace(settings)

    def count(self, messages: Messages) -> int:
        return estimated_tokens(messages, SERVER_BYTES_A_TOKEN)

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        waiting, in_flight = deque(range(len(requests))), 0
        landed: queue.SimpleQueue[_Flight] = queue.SimpleQueue()
        failure = None
        while in_flight or (waiting and not failure):
            while waiting and not failure and self.pace.admits(in_flight):
                index, in_flight = waiting.popleft(), in_flight + 1
                exchange = Exchange(self._connection, requests[index], self.dialect)
                # Daemon threads, where a pool's would make Ctrl-C wait for a server that hangs.
                threading.Thread(target=_Flight(index, exchange, in_flight).run, args=(landed,), daemon=True).start()
            working(0, 0)
            for flight in self._arrivals(landed):
                try:
                    reply = self._landed(flight, max(flight.in_flight, in_flight))
                except TlsError as error:
                    reply, failure = None, failure or error  # Raised last, so that answers on their way are kept.
                in_flight -= 1
                if reply:
                    working(reply.prompt_tokens, reply.completion_tokens)
                    yield flight.index, reply
                else:
                    waiting.append(flight.index)
        if failure:
            raise failure

    def close(self) -> None:
        self._connection.close()

    def _arrivals(self, landed: "queue.SimpleQueue[_Flight]") -> list[_Flight]:
        """Returns the requests that have finished, after a short wait. It fails if the server's model has changed."""
        try:
            flights = [landed.get(timeout=0.05), *(landed.get() for _ in range(landed.qsize()))]
        except queue.Empty:
            return []
        known = self._identity
        # A listing that tells nothing but a name isn't worth a request.
        if "=" in known.model or not known.revision.startswith(("unreported", "stated:")):
            with suppress(ServerError):
                now, listed = served(self._connection, retries=0)
                if listed and (now.model != known.model or known.revision not in (now.revision, "unreported")):
                    raise ModelError(
                        f"the model at {self._connection.settings.base_url} changed during the run, from {known} to "
                        f"{now}. Its latest replies were not stored. Run again to go on with the new one"
                    )
        return flights

    def _landed(self, flight: _Flight, in_flight: int) -> Reply | None:
        """Returns a flight's reply, or None where its request is to be sent again."""
        outcome = flight.outcome
        if isinstance(outcome, Reply):
            # A rejection may quote its article, whose words are no complaint about an option.
            if outcome.finish not in ("refused", "overflow"):
                self._learn(flight.exchange.dialect)
            # The others take no time, or far less than an answer will.
            if outcome.finish in ("stop", "length", "thinking"):
                self.pace.answered(flight.in_flight, flight.seconds)
            return outcome
        assert outcome is not None
        if not isinstance(outcome, ServerError):
            raise outcome
        # llama.cpp's slots share a cache, and it answers 500 when that is full. For a lone request, that is too long.
        if outcome.status == 500 and in_flight == 1 and outcome.overflowed:
            return Reply("", "overflow")
        if not outcome.may_pass:
            raise not_found(self._connection, outcome) if outcome.status == 404 else outcome
        self.pace.failed(in_flight, outcome)
        return None

    def _learn(self, dialect: Dialect) -> None:
        before, self.dialect = self.dialect.schema_losses(), self.dialect | dialect
        if lost := [part for part in self.dialect.schema_losses() if part not in before]:
            log.warning(
                f"the server at {self._connection.settings.base_url} rejects {' and '.join(lost)}, so requests go "
                "without that. Replies are still checked here."
            )
