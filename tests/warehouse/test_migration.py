"""A workspace that the first release stored. make_format_1.py says what is in it."""

import json
import tarfile
from pathlib import Path

import pytest

from tls_assets.warehouse.catalogue import records
from tls_assets.warehouse.workspace import Workspace

# These were corrected since: events were matched by shared words, and scores on a replaced reference had no flag.
CORRECTED = {"reference_events", "missed_events", "task_correlations"}


@pytest.fixture
def released(tls, tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "workspace").rename(tls.root)
    return json.loads((tmp_path / "relations.json").read_text())


def comparable(rows, columns):
    def plain(value):
        return round(value, 9) if isinstance(value, float) else value

    return sorted(json.dumps([plain(row[name]) for name in columns], default=str) for row in rows)


def test_it_opens_whole(tls, released):
    assert "format 3" in tls("sql", "FROM tasks").err
    assert len(released["calls"]) > 50
    workspace = Workspace(tls.root)
    for name in released.keys() - CORRECTED:
        columns = [column for row in released[name][:1] for column in row if column != "flags"]
        assert comparable(records(workspace, f"FROM {name}"), columns) == comparable(released[name], columns), name
    assert tls.sql("SELECT experiment FROM leaderboard WHERE flags LIKE '%out of date%'") == [("chieu",)]
    past = tls("explain", "pubcount@previous", "--dataset", "grown", "--json").json
    assert past["changed"] == ["articles", "reference", "task"]
    assert past["value"] == pytest.approx(
        tls.one("SELECT ar1 FROM leaderboard_history WHERE experiment = 'pubcount' AND NOT is_current")
    )


def test_it_runs_on_without_its_sources_or_its_model(tls, released, server, tmp_path):
    # A migration that was cut short before its last step is taken up again.
    tls.sql("FROM tasks")
    (tls.root / "workspace.json").write_text('{"format": 1}')
    for method in ("fs-llm-tls", "llm-tls"):
        tls.compute(server.experiment(tmp_path / "e.toml", method), name=method, dataset="demo")
    # Clusters of one size now rank in another order, so selection and the judge have new questions.
    assert len(server.asked("verdict")) + len(server.asked("picks")) == len(server.requests)
    assert not [
        body for body in server.requests if body["messages"] in [call["messages"] for call in released["calls"]]
    ]

    (tmp_path / "c.csv").write_text("date,text\n2018-07-12,The boys are recovering in hospital.")
    assert tls("import", "c.csv", "--name", "grown", "--add").code == 0
    assert tls.sql("SELECT articles, l FROM tasks WHERE dataset = 'grown'") == [(13, 6)]
