"""Launches from the Launchpad, from typed partitions and from threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from processes import light_experiment
from scripted import DEMO, write_dataset

import tls_assets
from tls_assets.defs.instance import open_instance
from tls_assets.defs.partitions import offer_presets, partition_for, watched
from tls_assets.warehouse.workspace import Workspace


def test_settings_given_in_the_launchpad_make_another_experiment(tls, ui):
    tls.add(DEMO)
    assert ui.launchpad(experiment="clust", settings=["clusters.ranker=size"]).success
    assert ui.listed() == ["clust(clusters.ranker=size)@d"]
    assert tls.sql("SELECT experiment FROM leaderboard") == [("clust[clusters.ranker=size]",)]


def test_adding_never_replaces_an_experiment(tls, ui):
    tls.add(DEMO)
    assert all(ui.launchpad(action="add", experiment="clust", name="e").success for _ in range(2))
    assert "e on d exists" in ui.cause(ui.launchpad(action="add", experiment="chieu", name="e")).message
    assert partition_for(Workspace(), "e@d").spec.source == "clust"


def test_an_edited_prompt_is_never_rewritten(tls, ui, server, tmp_path):
    tls.add(DEMO)
    config = {
        "experiment": str(light_experiment(server, tmp_path / "e.toml")),
        "prompts": {"milestones": "Sum $snippets"},
    }
    assert ui.launchpad(action="add", **config).success
    (saved,) = tls.root.glob("prompts/*")
    saved.write_text("Sum up, my way: $snippets")
    assert ui.launchpad(action="plan", **config).success
    assert sorted(path.read_text() for path in tls.root.glob("prompts/*")) == ["Sum $snippets", saved.read_text()]
    assert "my way" in saved.read_text()


def test_nothing_in_the_ui_chooses_the_variable_that_is_sent_as_a_key(tls, ui, server, tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "not for servers")
    tls.add(DEMO)
    experiment, chosen = light_experiment(server, tmp_path / "e.toml"), "generator.api_key_env=SECRET"
    (tmp_path / "own.toml").write_text('extends = "e.toml"\ngenerator.api_key_env = "SECRET"')
    refused = [
        ui.launchpad(experiment=str(experiment), settings=[chosen], action="plan"),
        ui.launchpad(experiment="own.toml"),
        ui.materialize(f"e.toml({chosen})@d"),
    ]
    assert all("can't be chosen in the UI" in ui.cause(result).message for result in refused)
    assert not server.requests

    ui.has_run("own.toml", name="own")
    assert ui.launchpad(experiment="own.toml", action="plan").success
    elsewhere = ui.materialize("own(generator.base_url=http://127.0.0.1:9/v1)@d")
    assert "can't be chosen in the UI" in ui.cause(elsewhere).message


def test_a_mistyped_topic_leaves_nothing_behind(tls, ui, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    assert "Did you mean 't0'" in ui.cause(ui.materialize("chieu@d", topics=["t00"])).message
    assert ui.materialize("chieu@d").success
    assert tls.one("SELECT tasks FROM leaderboard") == 2


def test_an_experiment_has_one_partition_however_its_key_is_typed(tls, ui):
    tls.add(DEMO, "my news")
    offer_presets(Workspace(), ui.instance)
    assert {"datewise@my news", "editorial@my news"} <= set(ui.listed())
    assert not {"fs-llm-tls@my news", "cascade@my news"} & set(ui.listed())
    assert ui.materialize("chieu@my_news", ["snippets"]).success
    offer_presets(Workspace(), ui.instance)
    assert [key for key in ui.listed() if key.startswith("chieu")] == ["chieu@my_news"]

    for typed in ("clust(task.dates=3;clusters.ranker=size)", "clust(clusters.ranker=size;task.dates=3)@my_news"):
        assert str(partition_for(Workspace(), typed)) == "clust[clusters.ranker=size,task.dates=3] on my news"
    with pytest.raises(tls_assets.InputError, match="should read like"):
        partition_for(Workspace(), "clust(")


def test_runs_from_several_threads_all_end(tls, tmp_path):
    workspaces = [tls.root, tls.root, tmp_path / "other"]
    for workspace in workspaces[1:]:
        tls_assets.import_dataset(DEMO, "d", workspace=workspace)
    with ThreadPoolExecutor(3) as threads:
        runs = [
            threads.submit(tls_assets.run, "chieu", settings=["task.dates=2"], workspace=workspace)
            for workspace in workspaces
        ]
        assert len({run.result(600)["ar1"].item() for run in runs}) == 1


def test_another_storage_for_dagster_retires_nothing(tls, ui, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    ui.has_run("clust")
    settings = tls.root / "dagster" / "dagster.yaml"
    ours = settings.read_text()
    settings.write_text(f"{ours}\nstorage:\n  sqlite:\n    base_dir: {tmp_path / 'other'}\n")
    with open_instance(Workspace()) as instance:
        assert [partition.key for partition in watched(Workspace(), instance)] == ["e@d"]

    settings.write_text(f"{ours}\nstorage:\n  sqlight: {{}}\n")
    refused = tls("run", "clust")
    assert (refused.code, "dagster.yaml: " in refused.err) == (1, True)
