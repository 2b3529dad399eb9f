"""The sensor and the schedule."""

import socket
import time

import dagster as dg
from processes import light_experiment
from scripted import DEMO, write_dataset

from tls_assets.defs import automation
from tls_assets.defs.definitions import defs
from tls_assets.defs.partitions import NAME, PARTITION_TAG
from tls_assets.llm.settings import ModelSettings
from tls_assets.methods.fs_llm_tls.abstracts import Abstract

NOTHING = "Nothing has changed."


def add_article(folder):
    with (folder / "t0/articles.jsonl").open("a") as articles:
        articles.write('{"time": "2018-07-04", "text": "Pumps drain the cave."}\n')


def test_the_sensor_asks_for_each_affected_experiment_once(tls, ui, server, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    prompt = tmp_path / "prompt.txt"
    prompt.write_text(Abstract.prompt_file.read_text())
    experiment = (light_experiment(server, tmp_path / "e.toml"), f"prompts.milestones={prompt}", "generator.retries=0")
    ui.has_run(*experiment)
    ui.has_run("clust", name="plain")
    assert ui.tick() == NOTHING
    prompt.write_text(prompt.read_text() + "SHOUT")
    assert (ui.tick(), ui.requests[0].tags["why"]) == (["e@d"], "milestones: the prompt changed")
    for server.root in ("weights-b", "weights-a", "weights-b"):
        assert (ui.tick(), ui.tick()) == (["e@d"], None)
        assert tls.sql("SELECT experiment FROM leaderboard WHERE flags LIKE '%out of date%'") == [("e",)]
        tls.compute(*experiment)
        assert ui.tick() == NOTHING

    add_article(tmp_path / "d")
    assert ui.tick() == ["e@d", "plain@d"]
    server.stop()
    assert ui.tonight() == ["plain@d"]
    tls.compute("clust", name="plain")
    assert "e on d is out of date" in ui.tick()
    assert "can't be reached" in ui.tick()


def test_a_failed_first_run_is_retried_at_night_and_a_stopped_one_is_not(tls, ui, server, tmp_path):
    tls.add(DEMO)
    experiment = light_experiment(server, tmp_path / "e.toml")
    server.script = lambda body: (500, {})
    assert tls("run", experiment, "--name", "failed").code == 1

    def terminate(body):
        ui.instance.run_coordinator.cancel_run(ui.instance.get_runs(limit=1)[0].run_id)
        time.sleep(2)

    server.script = terminate
    assert "Interrupted" in tls("run", experiment, "--name", "stopped").err
    assert [run.status.value for run in ui.instance.get_runs()] == ["CANCELED", "FAILURE"]
    assert ui.tonight() == ["failed@d"]


def test_a_run_that_was_terminated_in_the_queue_is_not_launched_again(tls, ui, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    ui.has_run("clust")
    add_article(tmp_path / "d")
    queued = ui.instance.create_run_for_job(defs.resolve_job_def("timeline"), tags={PARTITION_TAG: "e@d"})
    assert "a run is under way" in ui.tick()
    ui.instance.report_run_canceled(queued)
    assert ("was stopped" in ui.tick(), ui.tonight()) == (True, [])
    add_article(tmp_path / "d")
    assert ui.tick() == ["e@d"]


def test_an_experiment_is_retired_by_deleting_its_partition_or_in_the_launchpad(tls, ui, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    assert ui.tick() == NOTHING
    for name in ("clust", "chieu"):
        ui.has_run(name, name=name)
    for key in ("clust@d", "datewise@d"):
        ui.instance.delete_dynamic_partition(NAME, key)
    assert ui.launchpad(action="retire", experiment="chieu").success
    add_article(tmp_path / "d")
    assert (ui.tick(), ui.tonight()) == (NOTHING, [])
    assert not {"clust@d", "chieu@d", "datewise@d"} & set(ui.listed())
    assert tls.one("SELECT count(*) FROM leaderboard") == 2


def test_a_broken_prompt_turns_the_scores_red_and_the_sensor_says_so(tls, ui, server, tmp_path):
    tls.add(DEMO)
    (prompt := tmp_path / "prompt.txt").write_text(Abstract.prompt_file.read_text())
    ui.has_run(light_experiment(server, tmp_path / "e.toml"), f"prompts.milestones={prompt}")
    prompt.write_text("Sum up $snipets")
    result = ui.obey_sensor()
    cause = ui.cause(result)
    assert (f"{prompt}: $snipets is no placeholder" in cause.message, cause.cause, cause.context) == (True, None, None)
    states = ui.instance.get_status_by_partition(
        dg.AssetKey("metrics"), ["e@d"], defs.resolve_job_def("timeline").partitions_def
    )
    assert states["e@d"].value == "FAILED"
    assert f"e on d is out of date (experiment: {prompt} changed): its run {result.run_id[:8]} failed" in ui.tick()


def test_automatic_runs_keep_to_their_budget_at_a_remote_server(tls, ui, server, tmp_path, monkeypatch):
    monkeypatch.setenv("TLS_AUTOMATIC_CALLS", "2")
    tls.add(DEMO)
    ui.has_run(light_experiment(server, tmp_path / "e.toml"))
    server.root = "weights-b"
    assert ui.obey_sensor().success, "a server on this machine has no budget"

    monkeypatch.setattr(ModelSettings, "is_remote", True)
    server.root = "weights-c"
    server.requests.clear()
    assert "To go on, materialize it" in ui.cause(ui.obey_sensor()).message
    assert "it waits" in ui.tick()
    assert "It would take up to 3 model calls" in ui.tick()
    assert (server.requests, ui.tonight()) == ([], [])
    assert ui.materialize("e@d").success
    assert (len(server.requests), ui.tick()) == (3, NOTHING)


def test_the_runs_of_one_tick_share_the_budget(tls, ui, server, tmp_path, monkeypatch):
    monkeypatch.setenv("TLS_AUTOMATIC_CALLS", "5")
    tls.add(DEMO)
    for name in ("a", "b"):
        ui.has_run(light_experiment(server, tmp_path / "e.toml"), name=name)
    monkeypatch.setattr(ModelSettings, "is_remote", True)
    server.root = "weights-b"
    assert ui.tick() == ["a@d", "b@d"]
    result = ui.materialize("a@d", tags={**ui.requests[0].tags, "dagster/sensor_name": "on_change"})
    assert "may make only 2 to remote servers" in ui.cause(result).message


def test_a_hanging_server_holds_up_no_other_experiment(tls, ui, server, tmp_path, monkeypatch):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    ui.has_run(light_experiment(server, tmp_path / "e.toml"), name="hangs")
    ui.has_run("clust", name="plain")
    add_article(tmp_path / "d")
    monkeypatch.setattr(automation, "SECONDS_FOR_SERVERS", 1)
    # It takes connections, and never answers.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        (tmp_path / "e.toml").write_text((tmp_path / "e.toml").read_text().replace(server.url, address))
        assert ui.tick() == ["plain@d"]
        tls.compute("clust", name="plain")
        assert f"the server at {address} gave no answer in 1 s" in ui.tick()
