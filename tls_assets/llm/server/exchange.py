"""Sends one request to a server, and rewords it for as long as the server rejects its options."""

from dataclasses import replace

from tls_assets.llm.server.completions import read_completion
from tls_assets.llm.server.connection import Connection, ServerError
from tls_assets.llm.server.dialect import Dialect
from tls_assets.llm.types import Json, Reply, Request

_HARMLESS = [{"role": "user", "content": "Is water wet? Answer briefly."}]


class Exchange:
    """One request to a server. Afterwards, `dialect` is the wording that the server took."""

    def __init__(self, connection: Connection, request: Request, dialect: Dialect) -> None:
        self._connection, self._request = connection, request
        self.dialect = dialect
        self._limited = True

    def reply(self) -> Reply:
        """Sends the request until it gets a reply, or an error that no rewording mends."""
        reply = None
        while reply is None:
            options = self._options(self.dialect)
            try:
                reply = self._read(self._connection.send("/chat/completions", self._body(options)))
            except ServerError as error:
                if error.may_pass or error.status not in (400, 403, 413, 422, 451):
                    raise
                reply = self._rejected(error)
        return replace(reply, options=options)

    def _options(self, dialect: Dialect) -> Json:
        options = dialect.options(self._request)
        return options if self._limited else {name: options[name] for name in options if name != dialect["limit"]}

    def _body(self, options: Json) -> Json:
        return {"model": self._connection.settings.model, "messages": self._request.messages} | options

    def _rejected(self, error: ServerError) -> Reply | None:
        """Returns the reply that a rejection amounts to, or else rewords the request and returns None."""
        if error.filtered:
            return Reply(error.text[:300], "refused")
        if error.overflowed:
            if not (self._limited and self.dialect["room"]):
                return Reply("", "overflow")
            self._limited = False  # The room for thinking may be what didn't fit, and so small a context is a limit.
        elif reworded := self.dialect.after(error.text, self._request):
            self.dialect = reworded
        elif self._accepts(self.dialect):
            # Filters refuse in any words. A harmless text went through, so this request's text was the cause.
            return Reply(error.text[:300], "refused")
        elif accepted := next(filter(self._accepts, self.dialect.plainer(self._request)), None):
            self.dialect = accepted
        else:
            raise error
        return None

    def _accepts(self, dialect: Dialect) -> bool:
        try:
            self._connection.send("/chat/completions", self._body(self._options(dialect)) | {"messages": _HARMLESS})
        except ServerError as error:
            if error.may_pass:
                raise
            return False
        return True

    def _read(self, completion: Json) -> Reply:
        if (reply := read_completion(self._request, completion)) is None:
            raise self._connection.unreadable()
        if reply.finish == "thinking" and (roomier := self.dialect.next("room")):
            self.dialect = roomier
            return replace(reply, finish="cramped")
        return reply
