"""What is paid for: the call cache, shared calls and `max_calls`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import services
from scripted import completion

from tls_assets.errors import ModelError
from tls_assets.llm.budget import Budget, OverBudget
from tls_assets.llm.claims import Claims
from tls_assets.llm.settings import ModelSettings

TEXTS = [f"text {n}" for n in range(10)]
ANSWERS = [{"milestone": text} for text in TEXTS]


@pytest.mark.parametrize("failure", [completion(""), completion('{"milestone": "and', "length"), completion("Sorry.")])
def test_an_answer_to_a_second_try_is_never_asked_for_again(server, ask, failure):
    server.script = lambda body: None if body["temperature"] else failure
    (first,) = ask("a")
    assert first and ask("a") == [first]
    assert len(server.requests) == 2


def test_another_context_pays_for_no_answer_again(server, ask):
    assert ask(*TEXTS) == ask(*TEXTS, context=1000) == ANSWERS
    assert len(server.requests) == 10


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(completion(""), "was empty"), (completion("", "length"), "on thinking"), (completion("Sorry."), "not the JSON")],
)
def test_a_failure_is_on_record_but_a_mended_server_is_asked(server, ask, tmp_path, failure, cause):
    server.script = lambda body: failure
    assert ask("a") == [None]
    assert cause in next(iter(ask.usage.causes))
    failed = [call["call"] for call in ask.usage.calls]
    server.script = lambda body: None
    assert ask("a") == [{"milestone": "a"}]
    assert {path.stem for path in tmp_path.glob("calls/*/*.json")} == {*failed, ask.usage.calls[0]["call"]}


def test_a_server_that_only_sends_blanks_is_not_asked_about_everything(server, ask):
    server.script = lambda body: completion("")
    with pytest.raises(ModelError, match="30 calls in a row failed: the reply was empty"):
        ask(*map(str, range(500)))
    assert len(server.requests) < 50


def test_runs_that_start_together_share_their_calls(server, ask):
    server.delay = 0.1
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda first: ask(*TEXTS[first:]), [0, 0, 3, 6]))
    assert runs == [ANSWERS, ANSWERS, ANSWERS[3:], ANSWERS[6:]]
    assert len(server.requests) == 10


def test_a_killed_run_claims_nothing(tmp_path):
    holding = (
        "import pathlib, sys; from tls_assets.llm.claims import Claims\n"
        "with Claims(pathlib.Path(sys.argv[1])).claim(['a'], print): print(flush=True); input()"
    )
    command, claims = [sys.executable, "-c", holding, tmp_path], Claims(tmp_path)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with claims.claim(["a", "b"], other.kill) as keys:
            assert keys == ["b"]
    with claims.claim(["a"], pytest.fail) as keys:
        assert keys == ["a"]


def test_max_calls_stops_with_everything_kept(server, ask):
    for spent in (4, 8):
        with pytest.raises(ModelError, match="stopped at `max_calls` = 4"):
            ask(*TEXTS, max_calls=4)
        assert len(server.requests) == spent
    assert ask(*TEXTS, max_calls=2) == ask(*TEXTS, max_calls=0) == ANSWERS
    assert len(server.requests) == 10


def test_calls_lost_to_thinking_count_towards_max_calls(server, ask):
    server.script = lambda body: services.thinking(body, 700, body["max_tokens"])
    with pytest.raises(ModelError, match="max_calls"):
        ask(*TEXTS, max_calls=6)
    assert len(server.requests) == 6


def test_the_budget_binds_remote_servers_alone():
    budget, remote = Budget(3), ModelSettings(base_url="https://models.example/v1")
    for url in (None, "http://127.0.0.1:1", "http://localhost:1", "http://[::1]:1"):
        budget.spend(ModelSettings(base_url=url))
        assert budget.allow(ModelSettings(base_url=url), 100, "test") == 100
    assert budget.allow(remote, 3, "test") == 3
    budget.spend(remote)
    with pytest.raises(OverBudget, match=r"needs 3 more calls to models\.example"):
        budget.allow(remote, 3, "test")
