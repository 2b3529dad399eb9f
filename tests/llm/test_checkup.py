import pytest
import services
from scripted import DEMO, completion

from tls_assets.llm.checkup import PROBES


@pytest.fixture
def check(tls, server):
    def checking(*more, role="generator"):
        settings = (f"{role}.base_url={server.url}", f"{role}.model=scripted", *more)
        return tls("check-model", "--json", *(word for setting in settings for word in ("--set", setting)))

    return checking


@pytest.mark.parametrize(
    ("service", "limited", "said"),
    [
        (services.llama_server, set(), "a.gguf"),
        (services.azure_gpt5, {"model", "violent news"}, "top_logprobs is 5"),
        (services.ignoring_schemas, {"model", "JSON", "verdicts"}, "generator.revision"),
        (services.anthropic, {"model", "JSON"}, "It rejects maxItems in a schema."),
        (services.gemini_pro, {"model", "JSON", "verdicts", "violent news"}, "It rejects integer enum in a schema."),
        (services.openai_o_series, {"model", "verdicts"}, "2048 more tokens"),
    ],
)
def test_it_says_what_works_and_what_to_set(tls, server, check, service, limited, said):
    service(server)
    outcome = check()
    assert {each["check"] for each in outcome.json if each["outcome"] != "works"} == limited
    assert said in outcome.out
    assert len(server.requests) < 25 and not tls.root.exists()


def test_it_asks_afresh_and_fails_with_the_cause(server, check):
    assert {each["role"] for each in check(role="judge").json} == {"judge"}
    server.script = lambda body: completion("")
    outcome = check(role="judge")
    assert outcome.code == 1 and "the reply was empty" in outcome.out


def test_a_prompt_that_the_server_cuts_in_silence(server, check):
    server.script = lambda body: completion(0.5) if len(str(body)) > 9000 else None
    outcome = check("generator.context=8192")
    assert outcome.code == 1 and "Lower generator.context" in outcome.out


@pytest.mark.parametrize("method", ["fs-llm-tls", "llm-tls", "cascade"])
def test_the_probes_hold_every_keyword_that_a_method_sends(tls, server, tmp_path, method):
    def parts(schema):
        inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
        return {(schema["type"], keyword) for keyword in schema}.union(*map(parts, inner))

    tls.add(DEMO)
    tls.compute(server.experiment(tmp_path / "e.toml", method), "judge.enabled=false", "task.dates=2")
    sent = [body["response_format"]["json_schema"]["schema"] for body in server.requests if "response_format" in body]
    assert sent and set().union(*map(parts, sent)) <= set().union(*map(parts, PROBES.values()))


def test_the_model_and_its_address_as_options(tls, server):
    outcome = tls("check-model", "--model", "scripted", "--base-url", server.url)
    assert outcome.code == 0 and "generator  JSON          works" in outcome.out
