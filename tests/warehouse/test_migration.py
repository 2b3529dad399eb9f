"""Workspaces that releases stored. make_released.py says what is in them."""

import json
import tarfile
from pathlib import Path

import dagster as dg
import pytest

from tls_assets.defs.instance import open_instance
from tls_assets.defs.partitions import NAME, watched
from tls_assets.warehouse.catalogue import records
from tls_assets.warehouse.workspace import Workspace

# These were corrected since: events were matched by shared words, scores on a replaced reference had no flag, and the
# paper's table left out registered systems.
CORRECTED = {"reference_events", "missed_events", "task_correlations", "main_comparison"}


@pytest.fixture(params=[1, 2])
def released(tls, tmp_path, request):
    with tarfile.open(Path(__file__).with_name(f"format-{request.param}.tar.xz")) as archive:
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
    # The preset `editorial` has changed since, and a score on whose pairs labels lie is to take them in.
    labelled = [("fs-llm-tls", "metrics"), ("llm-tls", "metrics")] if released.get("edits") else []
    for row in released["lineage"] + released["lineage_history"]:
        if row["experiment"] == "editorial" or (row["experiment"], row["asset"]) in labelled:
            row["out_of_date"] = True

    def is_as_released(name):
        # A call's key no longer holds the model's context.
        columns = [column for row in released[name][:1] for column in row if column not in ("flags", "call", "calls")]
        return comparable(records(workspace, f"FROM {name}"), columns) == comparable(released[name], columns)

    assert [name for name in released.keys() - CORRECTED if not is_as_released(name)] == []
    assert (
        tls.one("SELECT count(*) FROM (SELECT unnest(calls).call AS call FROM lineage) ANTI JOIN calls USING (call)")
        == 0
    )
    flagged = tls.sql("SELECT experiment FROM leaderboard WHERE flags LIKE '%out of date%'")
    assert {name for (name,) in flagged} == {"chieu", *dict(labelled)}
    past = tls("explain", "pubcount@previous", "--dataset", "grown", "--json").json
    assert "out of date" in past["flags"]
    assert past["value"] == pytest.approx(
        tls.one("SELECT ar1 FROM leaderboard_history WHERE experiment = 'pubcount' AND NOT is_current")
    )


@pytest.mark.parametrize("released", [2], indirect=True)
def test_dagster_lists_each_experiment_once_and_keeps_its_own_settings(tls, released):
    (home := tls.root / "dagster").mkdir()
    (home / "dagster.yaml").write_text("telemetry:\n  enabled: false")
    listed = ["datewise on three", "datewise@three", "chieu@grown", "clust on demo", "clust(task.dates=3)@demo"]
    with dg.DagsterInstance.from_config(str(home.rename(tls.root.parent / "home"))) as instance:
        instance.add_dynamic_partitions(NAME, listed)
    (tls.root.parent / "home").rename(home)
    tls.sql("FROM tasks")
    for _ in range(2):
        with open_instance(Workspace()) as instance:
            assert type(instance.run_launcher).__module__ == "tls_assets.defs.stopping"
            assert set(listed) - set(instance.get_dynamic_partitions(NAME)) == {"datewise@three", "clust on demo"}
            keys = {str(partition): partition.key for partition in watched(Workspace(), instance)}
    assert (keys["chieu on grown"], keys["pubcount on grown"]) == ("chieu@grown", "pubcount on grown")
    assert (home / "dagster.yaml").read_text().count("run_launcher") == 1


@pytest.mark.parametrize("released", [2], indirect=True)
def test_edits_and_held_entries_become_chronologies(tls, released, tmp_path):
    def exported(dataset):
        return {each["date"]: each for each in tls("export", "editorial", "--dataset", dataset, "--format=json").json}

    held = {row["date"]: row["text"] for row in released["timelines"] if row["dataset"] == "steady"}
    (tmp_path / "c.csv").write_text("date,text\n2018-07-20,Doctors discharged the twelve boys from hospital on Friday.")
    assert tls("import", "c.csv", "--name", "steady", "--add").code == 0
    for _ in ("as migrated", "after a run"):
        steady, edited = exported("steady"), exported("edited")
        assert {day: steady[day]["text"] for day in held} == held
        assert all(steady[day]["sources"] for day in held)
        assert edited["2018-06-24"]["edited"]
        assert (edited["2018-06-24"]["text"], "2018-06-25" in edited) == ("Rain stops the first search.", False)
        for dataset in ("edited", "steady"):
            tls.compute("editorial", name="editorial", dataset=dataset)
    assert "2018-07-20" in steady

    (tmp_path / "edits.csv").write_text("date,action\n2018-06-25,drop")
    assert tls("import", "--name", "edited", "--edits", "edits.csv").code == 0
    assert tls.sql("SELECT action FROM edits") == [("drop",)]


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
