"""The rules of the UI's guard. test_ui.py tries it in a browser."""

import pytest

from tls_assets.defs.guard import refusal

HERE = {"host": "127.0.0.1:3000"}


def scope(headers, method="POST", query=b""):
    encoded = [(name.encode(), value.encode()) for name, value in (HERE | headers).items()]
    asked = {"type": "http", "method": method} if method else {"type": "websocket"}
    return asked | {"headers": encoded, "path": "/graphql", "query_string": query}


@pytest.mark.parametrize(
    "request_",
    [
        scope({}),
        scope({"origin": "http://127.0.0.1:3000", "sec-fetch-site": "same-origin"}),
        scope({"host": "localhost:8080", "origin": "http://localhost:8080"}, None),
        scope({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, "GET"),
        scope({}, "GET", b"query={version}"),
    ],
)
def test_its_own_pages_scripts_tunnels_and_links_get_through(request_):
    assert refusal(request_) is None


@pytest.mark.parametrize(
    "request_",
    [
        scope({"origin": "http://127.0.0.1:3001"}),
        scope({"origin": "http://127.0.0.1:3001"}, None),
        scope({"origin": "null"}),
        scope({"host": "news.example:3000", "origin": "http://news.example:3000"}),
        scope({"host": "127.0.0.1.news.example"}, "GET"),
        scope({"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"}, "GET"),
        scope({}, "GET", b"query=%6Dutation{reloadWorkspace{__typename}}"),
    ],
)
def test_other_sites_and_mutations_by_get_are_refused(request_):
    assert refusal(request_)
