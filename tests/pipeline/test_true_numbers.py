"""A score stays with the inputs that it came from, and says when they have changed."""

import json
from contextlib import closing

import polars as pl
import pytest
from scripted import DEMO, demo_articles, demo_reference, write_dataset, write_topic

import tls_assets
from tls_assets.analysis.stored_results import experiment_results
from tls_assets.defs.jobs import graph
from tls_assets.experiment.loading import presets, specs
from tls_assets.methods.classical.datewise import Datewise
from tls_assets.pipeline import training_sets
from tls_assets.pipeline.citations import timeline_sources
from tls_assets.pipeline.registry import Partition
from tls_assets.pipeline.run import Run
from tls_assets.warehouse.workspace import Workspace

ARTICLES = pl.DataFrame(demo_articles()).select("time", "title", "text")


def run_until(tls, asset, *settings):
    with closing(Run(Workspace(tls.root), Partition(specs("datewise", settings, "e")[0], "d"), (), "stopped")) as run:
        run.step(asset)


@pytest.fixture
def scored(tls, tmp_path):
    ARTICLES[:7].write_csv(tmp_path / "a.csv")
    ARTICLES[7:].write_csv(tmp_path / "b.csv")
    (tmp_path / "one.json").write_text(json.dumps(demo_reference()))
    (tmp_path / "two.json").write_text(json.dumps(demo_reference()[1:]))
    assert tls("import", "a.csv", "--name", "d", "--reference", "one.json").code == 0
    tls.compute("datewise")
    return tls.one("SELECT ar1 FROM leaderboard")


def test_a_new_reference_outdates_a_score_and_history_keeps_it(tls, scored):
    assert tls("import", "--name", "d", "--add", "--reference", "two.json").code == 0
    tls.compute("clust", name="new")
    flagged = dict(tls.sql("SELECT experiment, coalesce(flags LIKE '%out of date%', false) FROM leaderboard"))
    assert flagged == {"e": True, "new": False}
    for row in tls_assets.compare("e", "new").to_dicts():
        assert (row["p"], "different references" in row["flags"], "out of date" in row["flags"]) == (None, True, True)

    tls.compute("datewise", "clusters.candidates=p")
    tls.compute("datewise")
    history = tls.sql("SELECT ar1, is_current, run_id FROM leaderboard_history WHERE experiment = 'e'")
    assert (history[0][0], [row[1] for row in history]) == (scored, [False, False, True])
    assert tls("explain", f"e@{history[0][2][:6]}", "--json").json["value"] == pytest.approx(scored)
    row = tls("compare", "e@previous", "e", "--format=json").json[0]
    assert [row["score_a"], row["score_b"]] == pytest.approx([history[1][0], history[2][0]])


def test_a_run_that_stopped_early_mixes_nothing(tls, scored):
    before, exported = tls("explain", "e", "--json").json, tls("export", "e", "--format", "json").json
    sources = tls.sql("FROM timeline_sources ORDER BY ALL")
    assert tls("import", "b.csv", "--name", "d", "--add").code == 0
    run_until(tls, "snippets")
    assert tls.sql("FROM timeline_sources ORDER BY ALL") == sources
    run_until(tls, "timelines")
    assert tls.sql("FROM timeline_sources ORDER BY ALL") != sources

    after, export = tls("explain", "e", "--json").json, tls("export", "e", "--format", "json")
    assert [after[part] for part in ("value", "timeline", "stages")] == [
        before[p] for p in ("value", "timeline", "stages")
    ]
    assert ("out of date" in after["flags"], after["changed"]) == (True, ["articles"])
    assert (export.json, "out of date" in export.err) == (exported, True)
    assert tls("report").code == 0
    page = (tls.root.parent / "report.html").read_text()
    assert "out of date" in page
    assert not any(title in page for title in ARTICLES["title"][7:])


def test_the_plan_agrees_with_the_flag_where_no_key_changes(tls, scored, tmp_path):
    (tmp_path / "e.toml").write_text('extends = "datewise"')
    tls.compute("e.toml")
    (tmp_path / "e.toml").write_text('extends = "datewise"\ngenerator.timeout = 5')
    assert "up to date" in tls("plan", "e.toml").out
    assert "out of date" not in tls.one("SELECT flags FROM leaderboard")


def test_the_flag_learns_of_new_code_from_a_plan(tls, scored, monkeypatch):
    monkeypatch.setattr(Datewise, "version", Datewise.version + 1)
    assert "the stage's code changed" in tls("plan", "datewise", "--name", "e").out
    assert tls("explain", "e", "--json").json["changed"] == ["code"]
    monkeypatch.setattr(Datewise, "version", Datewise.version - 1)
    assert "up to date" in tls("plan", "datewise", "--name", "e").out
    assert "out of date" not in tls.one("SELECT flags FROM leaderboard")


def test_sql_and_python_cite_alike(tls, server, tmp_path):
    tls.add(DEMO)
    tls.compute("datewise", "task.sentences=2", name="extracted")
    tls.compute(server.experiment(tmp_path / "e.toml", "cascade"), "judge.enabled=false", name="written")
    for name in ("extracted", "written"):
        (chain,) = experiment_results(Workspace(tls.root), "d", name).tasks.values()
        cited = timeline_sources(chain)
        assert sorted(cited.rows()) == sorted(
            tls.sql(f"SELECT {', '.join(cited.columns)} FROM timeline_sources WHERE experiment = '{name}'")
        )


def test_a_system_registered_again_is_its_new_files_alone(tls, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    for folder, topics in (("both", ["t0", "t1"]), ("one", ["t0"])):
        (tmp_path / folder).mkdir()
        for topic in topics:
            (tmp_path / folder / f"{topic}.json").write_text(json.dumps(demo_reference()[: len(topics)]))
        tls.compute("datewise", "selection.strategy=files", f"selection.path={folder}")
    assert tls.sql("SELECT tasks, flags FROM leaderboard") == [(1, "part of the dataset")]
    assert tls.sql("SELECT DISTINCT topic FROM timelines") == [("t0",)]


def test_raising_a_version_trains_again(tls, tmp_path, monkeypatch):
    tls.add(write_dataset(tmp_path / "d", topics=3))
    tls.compute("datewise")
    monkeypatch.setattr(Datewise, "version", Datewise.version + 1)
    tallies = tls.compute("datewise")
    assert [tallies[asset]["computed"] for asset in ("embeddings", "examples", "rankers", "clusters")] == [0, 3, 3, 3]


TRAINED_ON = """SELECT rankers.topic, list(DISTINCT examples.topic ORDER BY examples.topic) FROM lineage AS rankers
                JOIN lineage AS examples ON list_contains(rankers.inputs, examples.key)
                WHERE rankers.asset = 'rankers' GROUP BY ALL"""


@pytest.mark.parametrize(("old", "new"), [("boys", "boyz"), ("2018-06-23", "2018-06-22")])
def test_a_topic_never_trains_on_its_copy(tls, tmp_path, old, new):
    write_dataset(tmp_path / "d", topics=3)
    reference = json.loads(json.dumps(demo_reference()).replace(old, new, 1))
    assert reference != demo_reference()
    write_topic(tmp_path / "d" / "copy", demo_articles()[:-1], [reference])
    tls.add("d")
    tls.compute("datewise")
    trained = dict(tls.sql(TRAINED_ON))
    assert trained["t0"] == trained["copy"] == ["t1", "t2"]


def test_many_topics_share_a_ranker_for_each_fold(tls, tmp_path, monkeypatch):
    monkeypatch.setattr(training_sets, "LEAVE_ONE_OUT_UP_TO", 3)
    monkeypatch.setattr(training_sets, "FOLDS", 2)
    tls.add(write_dataset(tmp_path / "d", topics=4))
    assert tls.compute("datewise")["rankers"]["computed"] == 2
    even, odd = ["t0", "t2"], ["t1", "t3"]
    assert dict(tls.sql(TRAINED_ON)) == {"t0": odd, "t1": even, "t2": odd, "t3": even}


def test_summarize_and_run_give_the_same_timeline_for_every_preset(tls, server, tmp_path):
    ARTICLES.write_csv(tmp_path / "d.csv")
    assert tls("import", "d.csv", "--name", "d", "--keyword", "cave").code == 0
    server_settings = f"generator.base_url={server.url}", "generator.model=scripted", "judge.enabled=false"
    bounds = ["task.start=2018-06-26", "task.end=2018-07-08"]
    for preset in (name for name in presets() if not name.startswith("oracle")):
        # These presets take a benchmark's own date tags, and a user's file has none.
        model = [*server_settings, *["snippets.tagger=own"] * preset.endswith("news-tls")]
        tls.compute(preset, *model, *bounds, name=preset)
        stored = "SELECT date, list(text ORDER BY position) FROM timelines WHERE experiment = '{}' GROUP BY date"
        timeline = tls_assets.summarize(
            "d.csv", "cave", method=preset, settings=model, from_="2018-06-26", to="8 July 2018"
        )
        assert timeline, preset
        assert timeline == dict(tls.sql(stored.format(preset))), preset


def test_dagster_has_every_edge_that_a_preset_reads():
    edges = {
        (dep.asset_key.path[0], spec.key.path[0]) for spec in graph().resolve_all_asset_specs() for dep in spec.deps
    }
    assert {("reference_timelines", "clusters"), ("rankers", "milestones"), ("tasks", "timelines")} <= edges
    assert ("reference_timelines", "snippets") not in edges
    for preset in presets():
        for strategy in specs(preset)[0].load().strategies().values():
            assert strategy.reads() <= strategy.needs, preset
