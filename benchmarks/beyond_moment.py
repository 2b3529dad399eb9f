"""Computes Tables 1 to 3 of "Beyond Moment" from a large model's committed answers, and tests the paper's claims.

Usage: beyond_moment.py [FOLDER [JUDGE]...]. FOLDER keeps the workspace. A judge is `llm`, the same model, or `matcher`.
No language model is called. If a prompt has changed since the answers were made, the run stops with the requests that
lack one in FOLDER/batch.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from shared import data
from stored_answers import MODEL, batch_folder

import tls_assets
from tls_assets.errors import AwaitingAnswers
from tls_assets.metrics.rouge import f_score

HERE = Path(__file__).parent
EXPERIMENTS = HERE.parent / "data" / "experiments"
ANSWERS = [HERE / "beyond_moment" / "answers.tsv", HERE / "cascade-answers.tsv"]
TOPICS = ["Charles_Taylor", "Chris_Brown", "Dilma_Rousseff", "John_Boehner", "Nawaz_Sharif", "Phil_Spector"]
"""The six that have the fewest articles."""
WHOLE_ARTICLES = {"snippets.max_words": 20_000}
JUDGES = {
    "llm": {"judge.kind": "llm", "judge.model": MODEL, "judge.trace": False},
    "matcher": {"judge.kind": "matcher", "judge.trace": False},
}
SCORES = "date_f1, ar1, ar2, sa_score, sa_date_f1, sa_rouge1, sa_rouge2, sta_rouge1, ce, dace"
CLAIMS = [
    ("FS-LLM-TLS beats LLM-TLS", "n=0.5", "baseline", ["date_f1", "ar1", "ar2", "sa_score", "sa_date_f1"]),
    ("The model's selection raises SA-Score", "S4", "baseline", ["sa_score", "date_f1"]),
    ("S1 improves the sentences, and not the events", "S1", "baseline", ["sa_rouge1", "sa_score"]),
    ("S3 improves the sentences, and not the events", "S3", "baseline", ["sa_rouge1", "sa_score"]),
    ("n = 0.25 beats LLM-TLS", "n=0.25", "baseline", ["date_f1", "sa_score"]),
    ("n = 0 loses Date-F1, and not SA-Score", "n=0", "baseline", ["date_f1", "sa_score"]),
    ("A mix beats the model alone", "n=0.5", "n=0", ["date_f1", "sa_score"]),
    ("A mix beats size alone", "n=0.5", "n=1", ["date_f1", "sa_score"]),
    ("Ours: cascade beats FS-LLM-TLS", "cascade", "n=0.5", ["date_f1", "ar1", "sa_score"]),
]
"""Each claim, with the two rows and the metrics that test it."""


def run_all(workspace: Path, batch: Path, judge: dict) -> None:
    """Brings the tables' experiments up to date under one judge. Their names are the same under each."""
    options = {"topics": TOPICS, "model": MODEL, "batch": batch, "workspace": workspace}
    for name in ("ablations", "n-sweep"):
        tls_assets.run(EXPERIMENTS / f"{name}.toml", "entities", WHOLE_ARTICLES | judge, name=name, **options)
    tls_assets.run("cascade", "entities", judge | {"judge.enabled": True}, name="cascade", **options)


def experiments_by_row(workspace: Path) -> dict[str, str]:
    """Finds the experiment behind each row that a claim names."""
    rows = """SELECT coalesce(nullif(stages, ''), 'baseline'), experiment FROM ablations
        UNION SELECT printf('n=%g', n), experiment FROM n_sweep
        UNION SELECT method, experiment FROM main_comparison WHERE method = 'cascade'"""
    return dict(tls_assets.sql(rows, workspace=workspace).rows())


def print_tables(workspace: Path) -> None:
    costs = """SELECT experiment, sum(questions)::INT AS questions, sum(prompt_tokens)::INT AS prompt_tokens,
        sum(completion_tokens)::INT AS reply_tokens FROM scores_and_costs WHERE is_method GROUP BY ALL"""
    for query in (
        f"SELECT DISTINCT method, {SCORES}, costs.* EXCLUDE (experiment) "
        f"FROM main_comparison JOIN ({costs}) AS costs USING (experiment) ORDER BY method",
        f"SELECT DISTINCT method, {SCORES} FROM ablations ORDER BY length(method), method",
        f"SELECT DISTINCT n, {SCORES} FROM n_sweep ORDER BY n",
        "SELECT DISTINCT method, share AS clusters_of_one FROM cluster_sizes JOIN main_comparison USING (experiment) "
        "WHERE size = 1",
    ):
        print(tls_assets.sql(query, workspace=workspace))


def print_claims(workspace: Path, named: dict[str, str]) -> None:
    tests = [
        tls_assets.compare(named[a], named[b], metrics=metrics, workspace=workspace)
        .filter(by="topic")
        .select(pl.lit(claim).alias("claim"), "metric", "difference", "low", "high", "p")
        for claim, a, b, metrics in CLAIMS
    ]
    print(pl.concat(tests))


def print_relative_gains(workspace: Path, named: dict[str, str]) -> None:
    """Tests the claim that FS-LLM-TLS's relative gain is larger in SA-Score than in Date-F1, by a bootstrap."""
    query = "SELECT sa_score, date_p, date_r FROM task_scores WHERE experiment = ? ORDER BY topic"
    draws = np.random.default_rng(0).integers(len(TOPICS), size=(10_000, len(TOPICS)))
    draws[0] = range(len(TOPICS))
    scores = []
    for row in ("n=0.5", "baseline"):
        means = tls_assets.sql(query, [named[row]], workspace=workspace).to_numpy()[draws].mean(axis=1)
        scores.append(np.array([(sa_score, f_score(p, r)) for sa_score, p, r in means]))
    semantic, standard = (scores[0] / scores[1] - 1).T
    low, high = np.percentile(semantic - standard, [2.5, 97.5])
    print(f"Gain in SA-Score {semantic[0]:+.0%}, in Date-F1 {standard[0]:+.0%}; difference {low:+.0%} to {high:+.0%}")


def main(folder: Path, judges: list[str]) -> None:
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, fmt_str_lengths=60, float_precision=3)
    pl.Config(tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True)
    workspace, batch = folder / "workspace", batch_folder(folder / "batch", *ANSWERS)
    if not workspace.exists():
        tls_assets.import_dataset(data("entities"), "entities", workspace=workspace)
    for judge in judges:
        run_all(workspace, batch, JUDGES[judge])
        print(f"\nJudge: {judge}")
        named = experiments_by_row(workspace)
        print_tables(workspace)
        print_claims(workspace, named)
        print_relative_gains(workspace, named)


with tempfile.TemporaryDirectory() as scratch:
    try:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch), sys.argv[2:] or list(JUDGES))
    except AwaitingAnswers as waiting:
        sys.exit(str(waiting))
