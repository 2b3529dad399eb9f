"""The experiment files of "Beyond Moment", and the views that show them."""

import shutil
from pathlib import Path

import pytest
from scripted import DEMO

from tls_assets.experiment.loading import specs

EXPERIMENTS = Path(__file__).parents[2] / "data" / "experiments"


@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("*.toml")), ids=lambda path: path.stem)
def test_each_file_gives_distinct_experiments(path):
    loaded = [spec.load().model_dump_json() for spec in specs(str(path))]
    assert len(set(loaded)) == len(loaded) > 0


def test_the_tables_fill_and_variants_share_their_stages(tls, server):
    tls.add(DEMO)
    connection = [
        f"{role}.{each}" for role in ("generator", "judge") for each in (f"base_url={server.url}", "model=scripted")
    ]

    def run(file):
        return [tls.compute_spec(spec) for spec in specs(str(EXPERIMENTS / file), connection, Path(file).stem)]

    ablations = run("ablations.toml")
    assert sum(tallies["snippets"]["computed"] for tallies in ablations) == 2
    stages = ["", "S1", "S2", "S3", "S4", "S1+S3", "S1+S4", "S3+S4", "S1+S3+S4", "S1+S2+S3+S4"]
    assert tls.sql("SELECT stages FROM ablations") == [(each,) for each in stages]
    assert tls.sql("SELECT method FROM main_comparison") == [("FS-LLM-TLS",), ("LLM-TLS",)]
    assert tls.one("SELECT count(*) FROM model_comparison WHERE model LIKE 'scripted%'") == 2

    assert sum(tallies["milestones"]["computed"] for tallies in run("n-sweep.toml")) == 0
    assert tls.one("SELECT list(n ORDER BY n) FROM n_sweep WHERE experiment LIKE 'n-sweep%'") == [0, 0.25, 0.5, 0.75, 1]

    own = "WHERE experiment = 'ablations/fs-llm-tls'"
    by_size = tls.sql(f"SELECT size, count(*) FROM clusters {own} GROUP BY size ORDER BY size")
    assert tls.sql(f"SELECT size, clusters FROM cluster_sizes {own}") == by_size
    dates = tls.one("SELECT l FROM tasks")
    for size, filled in tls.sql(f"SELECT size, tasks_filled FROM cluster_sizes {own}"):
        assert filled == (tls.one(f"SELECT count(DISTINCT date) FROM clusters {own} AND size >= {size}") >= dates)
    scores = "date_f1, ar1, ar2, sa_score, sa_date_f1, sa_rouge1, sa_rouge2, sta_rouge1, ce, dace"
    of_the_task = tls.sql(f"SELECT {scores} FROM task_scores {own}")
    for view in ("main_comparison", "ablations", "n_sweep", "model_comparison"):
        assert tls.sql(f"SELECT {scores}, ce_source FROM {view} {own}") == [pytest.approx((*of_the_task[0], "judge"))]
    evaluating = tls.one(f"SELECT list(asset) FROM scores_and_costs {own} AND NOT is_method")
    assert (evaluating[0], evaluating[-1]) == ("alignments", "metrics")
    assert tls.sql("SELECT _is_method_stage('timelines'), _is_method_stage('traces')") == [(True, False)]
    assert tls("report", "--figures", "paper").code == 0
    ablations = Path("paper/d-ablations.tex").read_text()
    assert all(words in ablations for words in ("LLM-TLS + S1+S3", "STA-R1", "DACE"))
    assert tls.one(f"SELECT prompt_tokens FROM scores_and_costs {own} AND asset = 'snippets'") == 12 * 100


@pytest.mark.parametrize("dataset", ["entities", "other"])
def test_the_main_comparison_flags_rows_whose_windows_differ(tls, server, tmp_path, dataset):
    tls.add(shutil.copytree(DEMO, tmp_path / dataset), dataset)
    assert tls.one("SELECT margin_days > 0 FROM tasks") == (dataset == "entities")
    tls.compute(server.experiment(tmp_path / "e.toml"), "judge.enabled=false", dataset=dataset)
    assert tls.sql("SELECT flags FROM main_comparison") == [(None,)]
    tls.compute("editorial", name="ours", dataset=dataset)
    flags = [flags or "" for (flags,) in tls.sql("SELECT flags FROM main_comparison")]
    assert ["without the margin" in flags[0], "with the margin" in flags[1]] == [dataset == "entities"] * 2
