import shutil

import pytest
from scripted import completion, demo_articles, demo_reference, kind, write_dataset, write_topic

from tls_assets.errors import ModelError, TlsError
from tls_assets.llm.identity import Identities
from tls_assets.llm.settings import DEFAULT_ENCODER
from tls_assets.llm.weights import fetch
from tls_assets.methods.fs_llm_tls.abstracts import Abstract
from tls_assets.metrics.judge import JUDGE_PROMPT

STAGES = ["snippets", "embeddings", "clusters", "milestones", "timelines", "alignments", "verdicts", "metrics"]


@pytest.fixture
def experiment(tls, server, tmp_path):
    tls.add(write_dataset(tmp_path / "d"))
    path = server.experiment(tmp_path / "e.toml")
    tls.compute(path)
    server.requests.clear()
    return path


def computed(tallies):
    return [asset for asset, tally in tallies.items() if tally["computed"]]


def tables(tls):
    return {asset: tls.sql(f"FROM {asset} WHERE experiment = 'e' ORDER BY ALL") for asset in STAGES}


def test_each_change_recomputes_only_what_is_below_it(tls, server, experiment, tmp_path):
    (tmp_path / "shout.txt").write_text(Abstract.prompt_file.read_text() + "SHOUT")
    (tmp_path / "polite.txt").write_text(Abstract.prompt_file.read_text() + "Thank you.")
    (tmp_path / "judge.txt").write_text(JUDGE_PROMPT.default.read_text() + "Be strict.")
    shutil.copytree(
        fetch(DEFAULT_ENCODER, Identities(tmp_path / "m").of_encoder(DEFAULT_ENCODER)), tmp_path / "encoder"
    )
    pooling = tmp_path / "encoder" / "1_Pooling" / "config.json"
    pooling.write_text(
        '{"word_embedding_dimension": 384, "pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}'
    )
    original = tables(tls)
    changes = [
        ("selection.n=1", STAGES[4:], {"verdict"}),
        ("prompts.milestones=shout.txt", STAGES[3:], {"milestone", "picks", "verdict"}),
        # The same milestones come out, which stops the cascade.
        ("prompts.milestones=polite.txt", ["milestones"], {"milestone"}),
        # The same answers come back, so only the scores, which name their judge, are new.
        ("prompts.judge=judge.txt", ["alignments", "metrics"], {"verdict"}),
        ("judge.revision=2", ["alignments", "metrics"], {"verdict"}),
        ("judge.epsilon=0", ["metrics"], set()),
        ("judge.threshold=0.9", ["verdicts", "metrics"], set()),
        ("embeddings.model=encoder", STAGES[1:], {"milestone", "picks", "verdict"}),
        ("generator.concurrency=2", [], set()),
    ]
    for setting, stages, calls in changes:
        server.requests.clear()
        plan = tls("plan", experiment, "--set", setting, "--name", "e", "--json").json["assets"]
        assert not server.requests
        assert computed(plan)[:1] == stages[:1], setting
        assert computed(tls.compute(experiment, setting)) == stages, setting
        assert set(map(kind, server.requests)) <= calls, setting

        server.requests.clear()
        assert (computed(tls.compute(experiment)), server.requests) == ([], []), f"undoing {setting}"
    assert tables(tls) == original
    assert computed(tls.compute(shutil.copy(experiment, tmp_path / "copy.toml"), name="renamed")) == []
    assert tls.one("SELECT count(DISTINCT signature) FROM metrics_history WHERE metric = 'sa_score'") == 5


def test_one_article_costs_one_call_and_one_topic(tls, server, experiment, tmp_path):
    original = tables(tls)
    source = tmp_path / "d/t1/articles.jsonl"
    text = source.read_text()
    source.write_text(text + '{"id": "new", "time": "2018-07-04", "text": "Pumps drain the cave."}\n')
    plan = tls("plan", experiment, "--json").json["assets"]
    assert plan["snippets"] == tls.compute(experiment)["snippets"] == {"computed": 1, "reused": 1, "model_calls": 1}

    source.write_text("".join(line for line in text.splitlines(True) if "demo-06" not in line))
    assert tls.compute(experiment)["snippets"]["model_calls"] == 0
    for relation in ("corpus", "snippets"):
        assert tls.sql(f"SELECT topic FROM {relation} WHERE article_id IN ('demo-06', 'new')") == [("t0",)]

    source.write_text(text)
    assert computed(tls.compute(experiment)) == []
    assert tables(tls) == original

    shutil.rmtree(tmp_path / "d/t1")
    tls.add("d")
    assert {row[2] for rows in tables(tls).values() for row in rows} == {"t0"}


def test_a_leaderboard_row_never_mixes_configurations(tls, experiment):
    board = "SELECT tasks, tasks_total, flags FROM leaderboard"
    original = tables(tls)
    tls.compute(experiment, "selection.n=1", topics=["t0"])
    assert tls.sql(board) == [(1, 2, "part of the dataset")]
    assert len(tables(tls)["timelines"]) == len(original["timelines"])
    tls.compute(experiment, topics=["t1"])
    assert tls.sql("SELECT topic FROM task_scores") == [("t1",)]
    tls.compute(experiment, topics=["t0"])
    assert (tls.sql(board), tables(tls)) == ([(2, 2, None)], original)

    tls.compute(experiment, "judge.epsilon=9", name="other")
    assert tls.sql(board) == [(2, 2, "judge signatures differ")] * 2
    tls.compute(experiment, "judge.enabled=false")
    assert tables(tls)["alignments"] == []


def test_an_outage_commits_nothing_and_a_rerun_works_offline(tls, server, experiment, tmp_path):
    original = tables(tls)
    write_topic(tmp_path / "d" / "t2", [a | {"title": "New"} for a in demo_articles()], [demo_reference()])
    server.script = lambda body: (500, {}) if "Sweden" in str(body) else None
    with pytest.raises(ModelError, match="500"):
        tls.compute(experiment)
    assert tables(tls) == original
    server.script = lambda body: None
    assert tls.compute(experiment)["snippets"]["model_calls"] == 1
    server.stop()
    assert computed(tls.compute(experiment, "generator.retries=0", "judge.retries=0")) == []


def test_a_judge_that_always_says_no_is_stopped(tls, server, experiment):
    server.script = lambda body: completion(0.01) if kind(body) == "verdict" else None
    with pytest.raises(TlsError, match="said No to every probe pair"):
        tls.compute(experiment, "judge.revision=weak", name="weak")
    assert len(server.requests) == 6
    assert tls.sql("SELECT experiment FROM leaderboard") == [("e",)]


def test_explain(tls, experiment):
    cell = tls("explain", "e", "--metric", "sa_date_f1", "--topic", "t0", "--json").json
    assert cell["value"] == pytest.approx(tls.one("SELECT sa_date_f1 FROM leaderboard"))
    assert [stage["asset"] for stage in cell["stages"]] == STAGES
    assert len(cell["verdicts"]) == 30
    texts = dict(tls.sql("SELECT article_id, text FROM corpus WHERE topic = 't0'"))
    assert all(entry["sources"] for entry in cell["timeline"])
    assert all(
        source["source"] in texts[source["article_id"]] for entry in cell["timeline"] for source in entry["sources"]
    )
    printed = tls("explain", "e", "--topic", "t0").out
    assert all(fact in printed for fact in ("weights-a", "$article", "polars", "demo-01", "Yes 0.9"))
    asked = "SELECT unnest(calls).call AS call FROM lineage WHERE asset = 'snippets' AND topic = 't0'"
    assert tls.one(f"SELECT count(reply) FROM ({asked}) JOIN calls USING (call)") == 12

    tls.compute(experiment, "selection.n=1")
    stages = {stage["asset"]: stage for stage in tls("explain", "e@previous", "e", "--json").json["stages"]}
    assert (stages["milestones"]["different"], stages["timelines"]["why"][0]) == (0, "n: 0.5 -> 1.0")
    tls.compute(experiment, name="other")
    assert "n: 1.0 -> 0.5" in tls("explain", "e", "other").out
    assert "stored already (n: 1.0 -> 0.5)" in tls("plan", experiment).out
