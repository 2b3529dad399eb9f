"""The model that `tls plan` uses. It gives stored answers, and reports the calls that it would have to make."""

from tls_assets.llm.model import Asking, Model
from tls_assets.llm.speed import effort
from tls_assets.llm.types import Request, estimated_tokens


class WouldAsk(Exception):
    """Ends a rehearsal at its first questions without a stored answer, with their number and effort."""

    def __init__(self, requests: list[Request]) -> None:
        self.calls = len(requests)
        self.effort = sum(map(effort, requests))


class Rehearsal(Model):
    """A model that raises `WouldAsk` in place of making a call."""

    def _count_embedded(self, request: Request) -> int:
        # A plan shouldn't download a tokenizer.
        return estimated_tokens(request.messages, bytes_each=4)

    def _settle(self, askings: dict[str, Asking], *, hopeful: bool) -> None:
        raise WouldAsk([asking.request for asking in askings.values()])
