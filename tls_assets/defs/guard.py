"""Runs Dagster's web server behind a guard that refuses cross-site requests and hosts other than loopback.

A browser lets any site send requests to loopback, and Dagster would launch a run for one.
"""

import re
from urllib.parse import unquote_plus

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.I)


def refusal(scope: Scope) -> str | None:
    """Says why a request or a websocket is refused, or returns None if it may go on."""
    headers = Headers(scope=scope)
    host, method = headers.get("host", ""), scope.get("method")
    # Another name that leads here is a site that has pointed its own at this machine.
    if not _LOOPBACK.fullmatch(host):
        return "The UI answers only at 127.0.0.1 or localhost."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (is_foreign and not is_link):
        return "The UI obeys only its own pages."
    query = unquote_plus(scope["query_string"].decode("latin-1"))
    if method != "POST" and scope["path"].startswith("/graphql") and "mutation" in query:
        return "A mutation must be sent by POST."
    return None


def guarded(app: ASGIApp) -> ASGIApp:
    """Wraps a web application, so that it sees only the requests that `refusal` lets through."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (reason := refusal(scope)):
            await app(scope, receive, send)
        else:
            await (PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose())(
                scope, receive, send
            )

    return guard


if __name__ == "__main__":
    from dagster_webserver import cli

    make_app = cli.create_app_from_workspace_process_context
    cli.create_app_from_workspace_process_context = lambda *given, **options: guarded(make_app(*given, **options))  # type: ignore[assignment, return-value]
    cli.main()
