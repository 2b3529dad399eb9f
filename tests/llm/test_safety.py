"""Keys and prompts go only where they are meant to, and answers carry the name of the model that gave them."""

import httpx
import pytest
import services
from messages import logged_warnings
from scripted import DEMO, Server, answer, completion

from tls_assets.errors import ModelError
from tls_assets.llm import schema
from tls_assets.llm.server.connection import Connection
from tls_assets.llm.settings import ModelSettings

TEXTS = [f"text {n}" for n in range(6)]
OPENAI = {"OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "project-1", "OPENAI_CUSTOM_HEADERS": "X-Team: news"}


@pytest.fixture
def other():
    started = Server()
    yield started
    started.stop()


def named(body, model):
    status, reply = completion(answer(body))
    return status, reply | {"model": model}


def test_a_loopback_server_is_never_reached_through_a_proxy(server, other, ask, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url.removesuffix("/v1"))
    ask("a")
    assert (len(server.requests), other.requests) == (1, [])


def test_a_redirect_is_named_and_not_followed(server, other, ask):
    server.script = lambda body: (307, {}, [("Location", f"{other.url}/chat/completions")])
    with pytest.raises(ModelError, match=f"answered 307: {other.url}"):
        ask("a")
    assert not other.requests


def test_openai_s_headers_go_to_openai_alone(server, ask, monkeypatch):
    for name, value in OPENAI.items():
        monkeypatch.setenv(name, value)
    ask("a")
    assert not {"org-1", "project-1", "news"} & set(server.headers.values())
    # The request is caught before any socket is opened.
    monkeypatch.setattr(httpx.Client, "send", lambda _, sent, **__: httpx.Response(200, json=dict(sent.headers)))
    headers = Connection(ModelSettings(base_url="https://api.openai.com")).send("/models")
    assert [headers[name] for name in ("openai-organization", "openai-project", "x-team")] == [
        "org-1",
        "project-1",
        "news",
    ]


@pytest.mark.parametrize(("apart", "judge_key"), [(False, "first"), (True, "none"), (True, "second")])
def test_a_judge_at_another_server_has_a_key_of_its_own(tls, server, other, monkeypatch, apart, judge_key):
    monkeypatch.setenv("TLS_API_KEY", "first")
    monkeypatch.setenv("TLS_JUDGE_API_KEY", "second" if judge_key == "second" else "")
    judge = other if apart else server
    settings = ("--set", "judge.model=scripted", "--set", f"judge.base_url={judge.url}")
    assert tls("check-model", "--model", "scripted", "--base-url", server.url, *settings).code == 0
    assert (server.keys, judge.keys) == ({"Bearer first"}, {f"Bearer {judge_key}"})


def test_servers_that_hide_their_revision_share_answers_only_under_a_label(server, other, ask):
    for each in (server, other):
        ask("a", base_url=each.url)
    assert len(server.requests) == len(other.requests) == 1
    for each in (server, other):
        ask("a", base_url=each.url, revision="march")
    assert (len(server.requests), len(other.requests)) == (2, 1)


def test_a_reply_from_another_model_is_not_stored_under_the_old_name(server, ask, tmp_path):
    server.script = lambda body: named(body, "scripted-may" if len(server.requests) > 3 else "scripted-march")
    for _ in range(2):
        with pytest.raises(ModelError, match=r"came from 'scripted-march'.* from 'scripted-may'"):
            ask(*TEXTS, concurrency=1)
        assert len(list(tmp_path.glob("calls/*/*.json"))) == 3
    assert ask(*TEXTS, revision="may") == [{"milestone": text} for text in TEXTS]


def test_weights_that_change_behind_one_name_stop_the_run(server, ask, tmp_path):
    server.script = lambda body: setattr(server, "root", "weights-b") if len(server.requests) == 4 else None
    with pytest.raises(ModelError, match=r"changed during the run, from scripted=weights-a.* to scripted=weights-b"):
        ask(*TEXTS, concurrency=1)
    assert len(list(tmp_path.glob("calls/*/*.json"))) == 3
    ask(*TEXTS)
    assert ask.usage.counts["model_calls"] == 6


def test_calls_shows_the_request_as_sent_and_who_answered(tls, server, tmp_path):
    rejection = services.error(400, "Unsupported value: 'temperature'")
    server.script = lambda body: rejection if "temperature" in body else named(body, "scripted-march")
    tls.add(DEMO)
    tls.compute(server.experiment(tmp_path / "e.toml", "cascade"), "judge.enabled=false")
    shown = tls.sql("SELECT DISTINCT answered_by, temperature, options ->> 'seed' FROM calls")
    assert shown == [("scripted-march", None, "0")]


@pytest.mark.parametrize("words", ["'maxItems' is not supported", "Invalid schema.", "Bad request"])
def test_a_rejected_keyword_is_dropped_alone_and_named(server, ask, words):
    services.rejecting(server, "maxItems", words)
    shape = schema.record(picks=schema.array(schema.choice([1, 2, 3]), 1, 2))
    with logged_warnings() as said:
        assert ask(*TEXTS, shape=shape) == [{"picks": [3, 2]}] * 6
    sent = server.requests[-1]
    assert sent["response_format"]["json_schema"]["schema"]["properties"]["picks"] == {
        "type": "array",
        "items": {"type": "integer", "enum": [1, 2, 3]},
        "minItems": 1,
    }
    assert "seed" in sent and len(said) == 1 and "rejects maxItems" in said[0]
