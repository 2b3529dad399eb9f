"""What hosted and local services do differently, each against a loopback mock."""

import time

import pytest
import services
from scripted import completion
from services import VIOLENT, error, is_violent

from tls_assets.errors import InputError, ModelError
from tls_assets.llm.settings import ModelSettings

TEXTS = [f"text {n}" for n in range(12)]
ANSWERS = [{"milestone": text} for text in TEXTS]


@pytest.mark.parametrize(
    ("service", "chance"),
    [
        (services.openai_o_series, 1),
        (services.openai_restricted_key, 0.9),
        (services.azure_gpt5, 0.9),
        (services.gemini_pro, 1),
        (services.anthropic, 0.9),
        (services.ignoring_schemas, 1),
        (services.openrouter, 1),
        (services.llama_server, 0.9),
    ],
)
def test_an_address_and_a_model_are_enough(server, ask, service, chance):
    service(server)
    assert ask(*TEXTS) == ANSWERS
    assert ask(*TEXTS, shape=None) == pytest.approx([chance] * 12)
    assert ask.usage.counts["verdicts_without_probability"] == 12 * (chance == 1)
    assert ask.usage.counts["model_calls"] <= 12 + 2, "what a server needs is learned once, not for each question"


@pytest.mark.parametrize("service", [services.azure_gpt5, services.gemini_pro, services.openrouter])
def test_a_filtered_text_is_a_named_fallback(server, ask, service, capsys):
    service(server)
    for _ in range(2):  # The second time it is the only one to ask about.
        assert ask(VIOLENT, *TEXTS) == [None, *ANSWERS]
        assert (ask.usage.counts["fallbacks"], ask.usage.counts["refusals"]) == (1, 1)
        assert f"no answer for {VIOLENT!r}: it was refused" in capsys.readouterr().err
    assert "temperature" in server.requests[-1]


@pytest.mark.parametrize("status", [400, 403])
def test_a_filter_in_unknown_words_is_told_from_a_broken_account(server, ask, status):
    risky = error(status, "Content Exists Risk: 'as the temperature rose'")
    server.script = lambda body: risky if is_violent(body) else completion(ANSWERS[0])
    assert ask(VIOLENT, "a") == [None, ANSWERS[0]]
    assert ask("b") == [ANSWERS[0]]
    assert "temperature" in server.requests[-1]
    server.script = lambda body: error(status, "Your credit balance is too low")
    with pytest.raises(ModelError, match="balance is too low"):
        ask(VIOLENT)


def test_a_rejection_that_names_no_option(server, ask):
    server.script = lambda body: error(400, "Invalid argument.") if "seed" in body else completion(0.8)
    assert ask("a", "b", shape=None) == pytest.approx([0.8, 0.8])


def test_a_rejected_schema_is_put_into_words(server, ask):
    def script(body):
        if "response_format" in body:
            return error(400, "This response_format type is unavailable now")
        return completion(ANSWERS[0] if '"milestone"' in body["messages"][-1]["content"] else "It happened.")

    server.script = script
    assert ask("a") == ANSWERS[:1]


def test_room_for_thinking_that_overflows_the_context_is_left_to_the_server(server, ask):
    def script(body):
        if body.get("max_tokens", 0) > 1000:
            return error(400, "This model's maximum context length is 1024 tokens.")
        return services.thinking(body, 500, body.get("max_tokens", 900))

    server.script = script
    assert ask("not to be shortened") == [{"milestone": "not to be shortened"}]


def test_an_azure_deployment_as_its_console_shows_it(server, ask, monkeypatch):
    monkeypatch.setenv("TLS_API_KEY", "k")
    path = "/openai/deployments/scripted/chat/completions?api-version=2024-10-21"
    assert ask(*TEXTS[:1], base_url=server.url.removesuffix("/v1") + path) == ANSWERS[:1]
    assert (server.path, server.headers["api-key"]) == (path, "k")
    assert ModelSettings(base_url="https://x.openai.azure.com/").base_url == "https://x.openai.azure.com/openai/v1"
    with pytest.raises(ValueError, match="not in the address"):
        ModelSettings(base_url=f"{server.url}?api-version=1&key=k")


def test_a_missing_key_is_told_from_a_wrong_one(server, ask, monkeypatch):
    server.script = lambda body: error(401, "Unauthorized")
    monkeypatch.delenv("TLS_API_KEY", raising=False)
    with pytest.raises(ModelError, match="needs a key, and TLS_API_KEY is not set"):
        ask("a")
    monkeypatch.setenv("TLS_API_KEY", "old")
    with pytest.raises(ModelError, match="refused the key in TLS_API_KEY"):
        ask("a")


def test_a_wrong_address_is_told_from_a_wrong_model(server, ask):
    server.names = set()
    with pytest.raises(InputError, match="usually ends in /v1"):
        ask("a", base_url=f"{server.url}/api")


def test_a_proxy_that_took_too_long_is_an_outage(server, ask):
    server.script = lambda body: error(400, "upstream took too long")
    with pytest.raises(ModelError, match="took too long"):
        ask(*TEXTS)
    server.script = lambda body: None
    assert ask(*TEXTS) == ANSWERS


def test_one_slot_is_not_flooded(server, ask):
    services.one_slot(server, 0.15)
    assert ask(*TEXTS, timeout=1.2, retries=1) == ANSWERS
    assert server.most_busy < 8, "the eighth in the queue would time out"


@pytest.mark.parametrize("full", [error(429, "Too many requests"), error(500, "Context size has been exceeded.")])
def test_concurrency_falls_to_what_the_server_bears(server, ask, full):
    server.delay = 0.02
    server.script = lambda body: full if server.busy > 2 else None
    assert ask(*TEXTS, retries=0) == ANSWERS
    assert ask.usage.counts["cut_to_fit"] == 0


def test_blanks_after_whole_json_cost_no_second_call(server, ask):
    server.script = lambda body: completion('{"milestone": "text 0"}\n\t\t', "length")
    assert (ask("a"), len(server.requests)) == (ANSWERS[:1], 1)


def test_a_lone_request_that_fills_the_cache_is_retried_shorter(server, ask):
    server.script = lambda body: error(500, "Context size has been exceeded.") if len(str(body)) > 1500 else None
    assert ask("x" * 2000) == [{"milestone": "x" * 666}]


def test_a_rate_limit_without_retry_after_outlasts_the_retries(server, ask):
    server.script = lambda body: (*error(429, "Rate limit reached"), ()) if len(server.requests) <= 6 else None
    assert ask(*TEXTS) == ANSWERS
    server.script = lambda body: (*error(429, "Rate limit reached"), ())
    with pytest.raises(ModelError, match="answered 429"):
        ask("other", timeout=0.3)


def test_retry_after_is_obeyed(server, ask):
    times = []
    server.script = lambda body: (
        times.append(time.monotonic()) or ((*error(429, "Wait"), [("Retry-After", "0.3")]) if len(times) == 1 else None)
    )
    ask("a")
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    "spent", [error(429, "Over quota", code="insufficient_quota"), (*error(429, "Wait"), [("Retry-After", "86400")])]
)
def test_a_spent_quota_is_not_waited_for(server, ask, spent):
    server.script = lambda body: spent
    with pytest.raises(ModelError, match="answered 429"):
        ask(*TEXTS)
    assert len(server.requests) == 1


@pytest.mark.parametrize("body", ["<html>", {}, {"choices": []}, {"choices": 3}, {"choices": [{"message": 1}]}])
def test_something_else_at_the_address(server, ask, body):
    server.script = lambda _: (200, body)
    with pytest.raises(ModelError, match="not an OpenAI-style answer"):
        ask("a")
