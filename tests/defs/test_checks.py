"""Each asset check passes on a sound run, and fails on the fault that it is for."""

import sys

import pytest
from scripted import DEMO, completion, kind

STRATEGIES = """
from datetime import date

import polars as pl

from tls_assets import Strategy


class Nothing(Strategy):
    needs = frozenset({"milestones"})

    def run(self, given):
        return given["milestones"].clear()


class TooEarly(Nothing):
    def run(self, given):
        return pl.DataFrame({"date": [date(1990, 1, 1)], "text": ["The cave forms."]})
"""


def failed(result):
    assert result.success
    checks = result.get_asset_check_evaluations()
    return {(check.check_name, check.asset_key.path[0]): check.description for check in checks if not check.passed}


@pytest.fixture(autouse=True)
def strategies(tls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "faulty.py").write_text(STRATEGIES)
    tls.add(DEMO)


def test_an_empty_timeline(ui):
    found = failed(ui.materialize("chieu(selection.strategy=faulty:Nothing)@d", ["timelines"]))
    assert found == {("not_empty", "timelines"): "no rows in timelines of Thai_cave_rescue"}


def test_a_date_outside_the_window_and_the_scores_that_it_moves(ui, tmp_path):
    (tmp_path / "e.toml").write_text('extends = "chieu"')
    assert failed(ui.materialize("e.toml@d")) == {}
    (tmp_path / "e.toml").write_text('extends = "chieu"\nselection.strategy = "faulty:TooEarly"')
    found = failed(ui.materialize("e.toml@d"))
    assert found.keys() == {("in_window", "timelines"), ("scores_steady", "metrics")}
    assert "date_f1 of Thai_cave_rescue" in found["scores_steady", "metrics"]


def test_snippets_that_stray_and_replies_that_fall_back(ui, server, tmp_path):
    def script(body):
        if "Sweden" in str(body):
            return completion("no JSON")
        day = body["response_format"]["json_schema"]["schema"]["properties"]["events"]["items"]["properties"]["when"]
        return completion(
            {"events": [{"who": "Mars", "what": "erupts", "when": day["enum"][0], "snippet": "Mars erupts."}]}
        )

    server.script = lambda body: script(body) if kind(body) != "verdict" else None
    server.experiment(tmp_path / "e.toml")
    found = failed(ui.materialize("e.toml@d", ["snippets"]))
    assert found.keys() == {("grounded", "snippets"), ("fallback_rate", "snippets")}
    assert found["fallback_rate", "snippets"] == "1 of 12 replies fell back"
