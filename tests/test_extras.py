import sys

import pytest
from scripted import demo_articles, demo_reference, write_topic


@pytest.mark.parametrize(
    ("missing", "arguments", "extra"),
    [
        ("torch", ["check-model"], "models"),
        ("vllm", ["check-model", "--set", "generator.engine=vllm"], "vllm"),
        ("sentence_transformers", ["score", "t.json", "t.json", "--semantic"], "models"),
    ],
)
def test_what_needs_a_model_names_the_extra_that_adds_it(tls, tmp_path, monkeypatch, missing, arguments, extra):
    (tmp_path / "t.json").write_text('[["2020-01-01", ["A ferry sinks."]]]')
    monkeypatch.setitem(sys.modules, missing, None)
    outcome = tls(*arguments)
    assert outcome.code == 2
    assert f"pip install 'SOURCE[{extra}]'" in outcome.err


def test_cascade_needs_the_judges_extra_only_once_there_is_a_reference(tls, server, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    write_topic(tmp_path / "d" / "t", demo_articles())
    tls.add("d")
    model = ["cascade", "--model", "scripted", "--base-url", server.url]
    assert tls("run", *model).code == 0
    assert tls.one("SELECT count(*) FROM timelines") and server.asked("entries")
    assert "up to date" in tls("plan", *model).out
    write_topic(tmp_path / "d" / "t", demo_articles(), [demo_reference()])
    assert "pip install 'SOURCE[models]'" in tls("plan", *model).err
