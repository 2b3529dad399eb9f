"""Calls and models as formats 1 and 2 stored them: none is paid for again, and none goes to another model."""

import json
from dataclasses import asdict, replace

import pytest
import services
from scripted import Server

from tls_assets.files import digest, write_json
from tls_assets.llm import schema
from tls_assets.llm.identity import Identities
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity, Request
from tls_assets.migration.calls import migrate_calls

OLD = Identity("scripted", "unreported", "server", "", 4096)
REQUEST = Request(Prompt("- a").render({}), 50, schema.record(milestone=schema.TEXT))
STORED, ASKED = [{"milestone": "stored"}], [{"milestone": "a"}]


@pytest.fixture
def store(server, tmp_path):
    """Stores a reply to `ask("a")`, with its record and its model, as those formats did."""
    server.pages["/v1/models"] = 200, {"data": [{"id": "scripted"}]}

    def storing(text='{"milestone": "stored"}', finish="stop", request=REQUEST):
        sighting = digest(["scripted", server.url, None, 4096, ("server", "")])
        write_json(tmp_path / "models" / f"{sighting}.json", asdict(OLD))
        key = digest([asdict(OLD), asdict(request)])
        call = {"call": key, "model": str(OLD), "request": asdict(request), "reply": {"text": text, "finish": finish}}
        write_json(tmp_path / "calls" / key[:2] / f"{key}.json", call)
        write_json(tmp_path / "records" / f"{key}.json", {"recipe": {"model": asdict(OLD)}, "calls": [{"call": key}]})

    return storing


def test_answers_lineage_and_the_context_carry_over(store, server, ask, tmp_path):
    store()
    for _ in range(2):
        migrate_calls(tmp_path)
    assert (ask("a"), server.requests) == (STORED, [])
    (record,), (call,) = tmp_path.glob("records/*.json"), tmp_path.glob("calls/*/*.json")
    assert json.loads(record.read_text())["calls"] == [{"call": call.stem}]
    assert Identities(tmp_path / "models").of_model(ModelSettings(model="scripted", base_url=server.url)) == OLD
    assert (ask("a", context=50_000), server.requests) == (STORED, [])


def test_the_user_s_cache_carries_over_and_holds_no_context_back(tls, store, server, ask, tmp_path, monkeypatch):
    monkeypatch.setenv("TLS_CACHE", str(tmp_path))
    store()
    assert tls("check-model", "--model", "scripted", "--base-url", server.url).code == 0
    assert ask("a") == STORED
    identity = Identities(tmp_path / "models").of_model(ModelSettings(model="scripted", base_url=server.url))
    assert identity == replace(OLD, context=100_000)


def test_they_carry_over_with_the_server_gone(store, server, ask, tmp_path):
    store()
    migrate_calls(tmp_path)
    server.stop()
    assert ask("a", retries=0) == STORED


def test_another_server_with_that_name_does_not_inherit_them(store, server, ask, tmp_path):
    store()
    migrate_calls(tmp_path)
    other = Server()
    other.pages = server.pages
    assert (ask("a", base_url=other.url), ask("a")) == (ASKED, STORED)
    other.stop()


@pytest.mark.parametrize("finish", ["stop", "length", "overflow", "refused"])
def test_a_failure_is_kept_and_never_served(store, ask, tmp_path, finish):
    store("", finish)
    migrate_calls(tmp_path)
    assert ask("a") == ASKED
    assert len(list(tmp_path.glob("calls/*/*.json"))) == 2


def test_an_answer_to_a_second_try_carries_over(store, ask, tmp_path):
    store("")
    store(request=replace(REQUEST, temperature=0.4, seed=1))
    migrate_calls(tmp_path)
    assert ask("a") == STORED


@pytest.mark.parametrize(("heir", "answers"), [(None, [STORED, ASKED, STORED]), ("b.gguf", [ASKED, STORED, ASKED])])
def test_a_bare_name_stands_for_the_weights_first_seen_behind_it(store, server, ask, tmp_path, heir, answers):
    store()
    if heir:
        write_json(tmp_path / "models" / f"heir-{digest(asdict(OLD))}.json", {"revision": f"{heir}:1000"})
    migrate_calls(tmp_path)
    for file, expected in zip(("a.gguf", "b.gguf", "a.gguf"), answers, strict=True):
        services.llama_server(server, file)
        assert ask("a") == expected
