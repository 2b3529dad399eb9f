"""Calls that travel as files: OpenAI's Batch format, and text pasted from a chat window."""

import json
import socket

import pytest
import services
from messages import logged_warnings
from scripted import DEMO, answer, batch_output, completion, waiting_requests

from tls_assets.errors import AwaitingAnswers, InputError
from tls_assets.llm.identity import Identities
from tls_assets.llm.settings import ModelSettings

TEXTS = [f"text {n}" for n in range(4)]
ANSWERS = [{"milestone": text} for text in TEXTS]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "batch"


@pytest.fixture
def waits(ask, folder):
    """Asks, expects to be told to wait, and returns the requests."""

    def waiting(*texts, **settings):
        with pytest.raises(AwaitingAnswers) as raised:
            ask(*texts, batch=folder, **settings)
        assert raised.value.exit_code == 3
        return waiting_requests(folder)

    return waiting


def write(path, lines):
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))


def test_requests_go_out_and_answers_come_back_with_nothing_contacted(ask, waits, folder, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was made"))
    requests = waits(*TEXTS, TEXTS[0])
    assert [(each["method"], each["url"], each["body"]["model"]) for each in requests] == 4 * [
        ("POST", "/v1/chat/completions", "scripted")
    ]
    assert waits(*TEXTS, context=9000) == requests
    write(folder / "out.jsonl", map(batch_output, reversed(requests)))
    assert ask(*TEXTS, batch=folder) == ANSWERS
    assert (ask.usage.counts["model_calls"], len(ask.usage.calls)) == (4, 4)
    assert sorted(path.name for path in folder.iterdir()) == ["out.jsonl", "requests.jsonl"]
    assert waiting_requests(folder) == []
    (folder / "out.jsonl").unlink()
    assert ask(*TEXTS, batch=folder) == ANSWERS


def test_faults_are_named_and_the_rest_is_kept(ask, waits, folder):
    good, twice, malformed, missing = waits(*TEXTS)
    lines = [batch_output(good), batch_output(twice), batch_output(twice, completion({"milestone": "other"}))]
    write(folder / "out.jsonl", [*lines, batch_output(malformed, completion("Sure!")), '{"custom_id": "cut sh'])
    with logged_warnings() as said:
        assert waits(*TEXTS) == [malformed, missing]
    for request, fault in ((twice, "answered 2 times"), (malformed, "not the JSON"), (missing, "is missing")):
        assert any(request["custom_id"] in line and fault in line for line in said)
    assert any("out.jsonl:5" in line for line in said)
    write(folder / "rest.jsonl", map(batch_output, (malformed, missing)))
    assert ask(*TEXTS, batch=folder) == ANSWERS
    assert ask.usage.counts["model_calls"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_output_that_was_cut_inside_a_character_loses_that_line_alone(ask, waits, folder, encoding):
    whole, cut = waits("“Zürich”", "“Genève”")
    text = "\r\n".join(json.dumps(batch_output(each)).replace(r"\\u00fc", "ü") for each in (whole, cut))
    (folder / "out.jsonl").write_bytes(f"{text[:-20]}é".encode(encoding)[:-1])
    with logged_warnings() as said:
        assert waits("“Zürich”", "“Genève”") == [cut]
    assert "out.jsonl:2" in said[0]
    assert ask("“Zürich”", batch=folder) == [{"milestone": "“Zürich”"}]


def test_a_file_of_the_user_s_is_not_replaced_by_the_requests(ask, waits, folder):
    write(folder / "requests.jsonl", map(batch_output, waits("a")))
    paid_for = (folder / "requests.jsonl").read_bytes()
    with pytest.raises(InputError, match=r"requests\.jsonl:1: not a request of ours"):
        ask("a", batch=folder)
    assert (folder / "requests.jsonl").read_bytes() == paid_for


@pytest.mark.parametrize("failure", [completion('{"milestone": "and', "length"), services.error(400, "content_filter")])
def test_a_model_s_failure_gets_a_second_try_and_then_falls_back(ask, waits, folder, failure):
    (first,) = waits("a")
    write(folder / "1.jsonl", [batch_output(first, failure)])
    (second,) = waits("a")
    assert second["custom_id"] != first["custom_id"]
    write(folder / "2.jsonl", [batch_output(second, failure)])
    assert ask("a", batch=folder) == [None]


def test_the_next_requests_avoid_what_the_service_rejected(ask, waits, folder, server):
    services.openai_o_series(server)
    for n in range(4):
        write(folder / f"{n}.jsonl", [batch_output(r, server.script(r["body"])) for r in waits("a", "b", shape=None)])
    assert ask("a", "b", shape=None, batch=folder) == [1, 1]


def test_verdicts_with_and_without_probabilities(ask, waits, folder):
    replies = [completion(0.25), completion("Yes"), completion("No.")]
    write(folder / "out.jsonl", map(batch_output, waits("a", "b", "c", shape=None), replies))
    assert ask("a", "b", "c", shape=None, batch=folder) == [pytest.approx(0.25), 1, 0]


def test_one_model_s_answers_are_not_another_s(ask, waits, folder, tmp_path):
    write(folder / "out.jsonl", map(batch_output, waits("a")))
    assert ask("a", batch=folder) == [{"milestone": "a"}]
    assert len(waits("a", model="other")) == 1
    with pytest.raises(InputError, match="name the model that answers"):
        Identities(tmp_path).of_model(ModelSettings(batch=folder))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "pasted",
    [
        '{"milestone": "A “café”, shut"}',
        'Sure! Here is the {answer}:\r\n\r\n```json\r\n{\r\n  "milestone": "A “café”, shut"\r\n}\r\n```\r\nMore?',
        "{\n\xa0\xa0“milestone”: “A “café”, shut”\n}",
        'Like your example {"milestone": "x"}, I give:\n{"milestone": "A “café”, shut"}',
    ],
)
def test_a_reply_pasted_from_a_chat_window(ask, waits, folder, pasted, encoding):
    waits("the report")
    (prompt,), (reply,) = folder.glob("*.prompt.txt"), folder.glob("*.reply.txt")
    assert "the report" in prompt.read_text() and '"milestone"' in prompt.read_text()
    reply.write_bytes(pasted.encode(encoding))
    assert ask("the report", batch=folder) == [{"milestone": "A “café”, shut"}]
    assert reply.exists() and not prompt.exists()


def test_half_a_pasted_reply_is_named_and_kept_and_never_falls_back(ask, waits, folder):
    requests = waits("a")
    (reply,) = folder.glob("*.reply.txt")
    reply.write_text('{"milestone": "a')
    for _ in range(3):
        with logged_warnings() as said:
            assert waits("a") == requests
        assert reply.name in said[0]
    reply.write_text(json.dumps(answer(requests[0]["body"])))
    assert ask("a", batch=folder) == [{"milestone": "a"}]


def test_many_requests_get_no_files_to_paste(waits, folder):
    assert len(waits(*map(str, range(11)))) == 11
    assert [path.name for path in folder.iterdir()] == ["requests.jsonl"]


def test_a_whole_run_and_its_judge_go_through_files_into_lineage(tls, folder):
    tls.add(DEMO)
    settings = [f"{role}.{each}" for role in ("generator", "judge") for each in (f"batch={folder}", "model=reader")]
    sizes = []
    while not tls.one("SELECT count(*) FROM leaderboard"):
        try:
            tls.compute("fs-llm-tls", *settings)
        except AwaitingAnswers:
            sizes.append(len(requests := waiting_requests(folder)))
            write(folder / f"{len(sizes)}.jsonl", map(batch_output, requests))
        assert len(sizes) < 8
    assert sizes[0] == 12
    assert tls.sql("SELECT model, count(*) FROM calls GROUP BY ALL") == [("reader@unreported (batch)", sum(sizes))]
    assert tls.one("SELECT len(calls) FROM lineage WHERE asset = 'snippets'") == 12
