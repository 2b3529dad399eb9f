import socket
import time

import dagster as dg
from processes import light_experiment
from scripted import DEMO, write_dataset

from tls_assets.defs.definitions import defs
from tls_assets.defs.instance import open_instance
from tls_assets.defs.new_experiment import new_experiment
from tls_assets.defs.partitions import register
from tls_assets.defs.reevaluation import nightly, on_change
from tls_assets.experiment.loading import specs
from tls_assets.methods.fs_llm_tls.abstracts import Abstract
from tls_assets.pipeline import watching
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.warehouse.workspace import Workspace


def tonight(instance):
    context = dg.build_schedule_context(instance=instance, repository_def=defs.get_repository_def())
    return [request.partition_key for request in nightly.evaluate_tick(context).run_requests]


def test_the_sensor_asks_for_each_affected_experiment_once(tls, server, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    prompt = tmp_path / "prompt.txt"
    prompt.write_text(Abstract.prompt_file.read_text())
    experiment = (light_experiment(server, tmp_path / "e.toml"), f"prompts.milestones={prompt}", "generator.retries=0")
    with open_instance(Workspace()) as instance:
        for name, (source, *settings) in {"e": experiment, "plain": ("clust",)}.items():
            register(Workspace(), instance, Partition(specs(str(source), settings, name)[0], "d"))
            tls.compute(source, *settings, name=name)
        cursors, keys = [None], []

        def tick():
            context = dg.build_sensor_context(instance_ref=instance.get_ref(), definitions=defs, cursor=cursors[-1])
            result = on_change.evaluate_tick(context)
            cursors.append(result.cursor)
            keys.extend(request.run_key for request in result.run_requests)
            return [request.partition_key for request in result.run_requests] or result.skip_message

        assert tick() == "Nothing has changed."
        prompt.write_text(prompt.read_text() + "SHOUT")
        assert [due.why for due in watching.survey(Workspace(), {}, ()).due] == ["milestones: the prompt changed"]
        for server.root in ("weights-a", "weights-b", "weights-a", "weights-b"):
            assert (tick(), tick()) == (["e on d"], "Nothing has changed.")
            tls.compute(*experiment)
            assert tick() == "Nothing has changed."
        assert len(set(keys)) == 4

        with (tmp_path / "d/t0/articles.jsonl").open("a") as articles:
            articles.write('{"time": "2018-07-04", "text": "Pumps drain the cave."}\n')
        assert tick() == ["e on d", "plain on d"]
        server.stop()
        assert "can't be reached" in tick()
        assert tonight(instance) == ["plain on d"]


def test_a_failed_first_run_is_retried_at_night_and_a_stopped_one_is_not(tls, server, tmp_path):
    tls.add(DEMO)
    experiment = light_experiment(server, tmp_path / "e.toml")
    server.script = lambda body: (500, {})
    assert tls("run", experiment, "--name", "failed").code == 1
    with open_instance(Workspace()) as instance:

        def terminate(body):
            instance.run_coordinator.cancel_run(instance.get_runs(limit=1)[0].run_id)
            time.sleep(2)

        server.script = terminate
        assert "Interrupted" in tls("run", experiment, "--name", "stopped").err
        assert [run.status.value for run in instance.get_runs()] == ["CANCELED", "FAILURE"]
        assert tonight(instance) == ["failed on d"]


def test_a_hanging_server_holds_up_no_other_experiment(tls, server, tmp_path, monkeypatch):
    tls.add(write_dataset(tmp_path / "d", topics=1))
    for name, source in {"hangs": light_experiment(server, tmp_path / "e.toml"), "plain": "clust"}.items():
        Registry(Workspace()).add(Partition(specs(str(source), (), name)[0], "d"))
        tls.compute(source, name=name)
    with (tmp_path / "d/t0/articles.jsonl").open("a") as articles:
        articles.write('{"time": "2018-07-04", "text": "Pumps drain the cave."}\n')
    monkeypatch.setattr(watching, "SECONDS_FOR_SERVERS", 1)
    # It takes connections, and never answers.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        (tmp_path / "e.toml").write_text((tmp_path / "e.toml").read_text().replace(server.url, address))
        found = watching.survey(Workspace(), {}, ())
    assert found.skipped == [f"hangs on d: the server at {address} gave no answer in 1 s"]
    assert [due.partition.key for due in found.due] == ["plain on d"]


def test_settings_given_in_the_ui_make_another_experiment(tls, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    config = {"experiment": "clust", "settings": ["clusters.ranker=size"]}
    with open_instance(Workspace()) as instance:
        assert new_experiment.execute_in_process({"ops": {"experiment": {"config": config}}}, instance=instance).success
        assert instance.get_dynamic_partitions("experiment_on_dataset") == ["clust[clusters.ranker=size] on d"]
    assert tls.sql("SELECT experiment FROM leaderboard") == [("clust[clusters.ranker=size]",)]
