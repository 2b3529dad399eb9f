import sys

import pytest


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
