"""What a run leaves for the UI to show."""

import dagster as dg
from markdown_it import MarkdownIt
from scripted import DEMO

from tls_assets.defs.definitions import defs
from tls_assets.defs.instance import open_instance
from tls_assets.methods.classical.datewise import Datewise
from tls_assets.warehouse.workspace import Workspace


def test_materializing_the_scores_alone_records_the_way_to_them(tls, ui, server, tmp_path):
    tls.add(DEMO)
    key = f"{server.experiment(tmp_path / 'e.toml').name}(judge.epsilon=2)"
    result = ui.materialize(key, ["metrics"])
    log = [entry.user_message for entry in ui.instance.all_logs(result.run_id) if not entry.is_dagster_event]
    made = {event.asset_key.path[0]: event.materialization for event in result.get_asset_materialization_events()}
    assert {"corpus", "snippets", "timelines", "alignments", "metrics"} <= made.keys()
    assert {each.partition for each in made.values()} == {key}
    assert any(line.startswith("Expect up to") for line in log)
    assert any(line.startswith("snippets: 1 computed, 0 reused") for line in log)

    scores = {name: entry.value for name, entry in made["metrics"].metadata.items()}
    assert scores["AR-1 of e[judge.epsilon=2] on d"] == tls.one("SELECT ar1 FROM leaderboard")
    assert scores["flags"] == (tls.one("SELECT flags FROM leaderboard") or "none")
    assert scores["generator"].startswith("scripted")
    assert tls.one("SELECT prompt FROM lineage WHERE asset = 'milestones'") in scores["prompt of milestones"]
    assert "/assets/verdicts?" in scores["verdicts"]
    assert "**Yes**" in made["verdicts"].metadata["verdicts on Thai_cave_rescue"].value
    page = MarkdownIt().render(made["timelines"].metadata["timeline of Thai_cave_rescue"].value)
    cited = tls.sql("SELECT text, source FROM timeline_sources")
    assert len(cited) > 5
    assert all(text in page and source in page for text, source in cited)


def test_an_assets_code_version_is_that_of_its_strategies():
    spec = defs.resolve_assets_def("clusters").get_asset_spec()
    assert f"Datewise {Datewise.version}" in spec.code_version
    assert spec.code_version != defs.resolve_assets_def("snippets").get_asset_spec().code_version


def test_each_run_in_the_named_workspace_shows_its_own_timeline(tls, monkeypatch):
    tls.add(DEMO)
    monkeypatch.delenv("TLS_WORKSPACE")
    pages = []
    for dates in (2, 2, 3):
        assert tls("run", "clust", "--name", "e", "--set", f"task.dates={dates}", "--workspace", tls.root).code == 0
        with open_instance(Workspace(tls.root)) as instance:
            made = instance.get_latest_materialization_event(dg.AssetKey("timelines")).asset_materialization
        pages.append(made.metadata["timeline of Thai_cave_rescue"].value)
    assert [page.count("**2018-") for page in pages] == [2, 2, 3]
