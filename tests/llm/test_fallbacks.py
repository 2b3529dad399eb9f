"""Fallbacks and limits in whole runs."""

import json

import dagster as dg
import pytest
import services
from scripted import DEMO, completion, demo_articles, demo_reference, kind, write_dataset, write_topic

from tls_assets.defs.automation import nightly, on_change
from tls_assets.defs.definitions import defs
from tls_assets.defs.instance import open_instance
from tls_assets.errors import ModelError
from tls_assets.warehouse.workspace import Workspace

UNJUDGED = "judge.enabled=false"


@pytest.fixture
def experiment(server, tmp_path):
    return server.experiment(tmp_path / "e.toml")


@pytest.mark.parametrize("preset", ["fs-llm-tls", "llm-tls"])
@pytest.mark.parametrize("others", [0, 1, 11])
def test_one_refused_article_never_blocks_a_topic(tls, server, tmp_path, capsys, preset, others):
    services.azure_gpt5(server)
    refused = {"id": "a-7", "time": "2018-07-02", "title": "Bad news", "text": f"A {services.VIOLENT} at the cave."}
    write_topic(tmp_path / "d" / "t", [refused, *demo_articles()[:others]], [demo_reference()])
    tls.add("d")
    tls.compute(server.experiment(tmp_path / "e.toml", preset))
    assert "no answer for article a-7 of 2018-07-02 ('Bad news'): it was refused" in capsys.readouterr().err
    assert tls.sql("SELECT subject, finish FROM fallbacks JOIN calls USING (call) WHERE asset = 'snippets'") == [
        ("a-7", "refused")
    ]
    band = {0: "over 50%", 1: "20% to 50%", 11: "5% to 20%"}[others]
    assert f"fallbacks in snippets: {band}" in tls.one("SELECT flags FROM leaderboard")


def test_the_cascade_works_where_schemas_are_ignored(tls, server, tmp_path):
    services.ignoring_schemas(server)
    tls.add(DEMO)
    tls.compute(server.experiment(tmp_path / "e.toml", "cascade"), UNJUDGED)
    assert server.asked("entries") and tls.one("SELECT sum(fallbacks) FROM costs") == 0


def test_a_stage_that_mostly_falls_back_fails_and_a_mended_server_is_asked(tls, server, experiment):
    # Requests arrive together, so the three that are answered are picked by their place in the log.
    server.script = lambda body: None if body in server.requests[:3] else completion("")
    tls.add(DEMO)
    with pytest.raises(ModelError, match=r"snippets of .*9 of 12 .* the reply was empty"):
        tls.compute(experiment, UNJUDGED)
    assert tls.one("SELECT count(*) FROM snippets") == 0
    server.script = lambda body: None
    assert tls.compute(experiment, UNJUDGED)["snippets"]["model_calls"] == 9
    assert tls.one("SELECT flags FROM leaderboard") is None


def test_a_stored_result_that_mostly_fell_back_is_not_served(tls, server, experiment):
    server.script = lambda body: completion("")
    tls.add(DEMO)
    tls.compute(experiment, UNJUDGED, "generator.max_fallback_rate=1")
    assert "fallbacks in snippets: over 50%" in tls.one("SELECT flags FROM leaderboard")
    server.script = lambda body: None
    plan = tls("plan", experiment, "--set", UNJUDGED, "--name", "e", "--json").json["plans"][0]["assets"]["snippets"]
    assert (plan["model_calls"], plan["reasons"]) == (12, ["its fallbacks are asked about again"])
    assert tls.compute(experiment, UNJUDGED)["snippets"] == {"computed": 1, "reused": 0, "model_calls": 12}
    assert tls.one("SELECT count(*) FROM snippets WHERE origin = 'fallback'") == 0


def test_retry_fallbacks_asks_only_about_those_and_keeps_the_history(tls, server, experiment):
    title = demo_articles()[3]["title"]
    server.script = lambda body: completion("") if kind(body) == "events" and title in json.dumps(body) else None
    tls.add(DEMO)

    def snippet_calls(*flags):
        outcome = tls("run", experiment, "--set", UNJUDGED, "--name", "e", "--json", *flags)
        return outcome.json["assets"]["snippets"]["model_calls"]

    assert tls.compute(experiment, UNJUDGED)["snippets"]["model_calls"] == 13
    assert snippet_calls("--retry-fallbacks") == 2
    server.script = lambda body: None
    assert tls.compute(experiment, UNJUDGED)["snippets"]["computed"] == 0
    assert snippet_calls("--retry-fallbacks") == 1
    assert tls.compute(experiment, UNJUDGED)["snippets"]["computed"] == 0
    assert tls.sql("SELECT flags, (SELECT count(*) FROM fallbacks) FROM leaderboard") == [(None, 0)]
    history = "SELECT counts['fallbacks'] FROM lineage_history WHERE asset = 'snippets' ORDER BY recorded_at"
    assert tls.sql(history) == [(1,), (1,), (None,)]


def test_max_calls_covers_every_topic_stage_and_the_judge(tls, server, experiment, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    spent = []
    while not tls.one("SELECT count(*) FROM leaderboard"):
        before = len(server.requests)
        try:
            tls.compute(experiment, "generator.max_calls=15")
        except ModelError as error:
            assert "max_calls" in str(error)
        spent.append(len(server.requests) - before)
        assert len(spent) < 20
    assert set(spent[:-1]) == {15} and 0 < spent[-1] <= 15
    assert len({json.dumps(body) for body in server.requests}) == len(server.requests)


def test_the_sensor_does_not_get_round_max_calls_by_launching_again(tls, server, experiment):
    tls.add(DEMO)
    tls.compute(experiment, UNJUDGED)
    server.root = "weights-b"
    outcome = tls("run", experiment, "--set", UNJUDGED, "--set", "generator.max_calls=5", "--name", "e")
    assert outcome.code == 1 and "stopped at `max_calls` = 5" in outcome.err
    with open_instance(Workspace()) as instance:
        context = dg.build_sensor_context(instance_ref=instance.get_ref(), definitions=defs)
        assert "tried again tonight" in on_change.evaluate_tick(context).skip_message
        context = dg.build_schedule_context(instance=instance, repository_def=defs.get_repository_def())
        assert len(nightly.evaluate_tick(context).run_requests) == 1


def test_a_plan_takes_its_times_from_the_rate_measured_here(tls, server, experiment):
    tls.add(DEMO)

    def planned():
        settings = ("--set", UNJUDGED, "--set", "snippets.max_events=2")
        return tls("plan", experiment, *settings, "--json").json["plans"][0]["assets"]["snippets"]

    assert not planned()["timed"]
    server.delay = 0.1
    tls.compute(experiment, UNJUDGED, "generator.concurrency=1", name="another")
    took = tls.one("SELECT sum(model_seconds) FROM lineage")
    assert planned()["timed"] and took / 3 < planned()["seconds"] < took + 1
