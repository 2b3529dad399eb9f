"""The papers' views on their values, and their statistics against SciPy."""

import json
import random
from datetime import date, timedelta

import duckdb
import numpy as np
import pytest
from scipy import stats
from scripted import write_topic

from tls_assets.analysis.comparison import paired_tests
from tls_assets.metrics.caveats import ce_source, score_flags
from tls_assets.metrics.experiment_scores import ExperimentScores, ScoredTask
from tls_assets.metrics.significance import compare, interval, spearman

TOPICS = range(7)
WORDS = ["divers", "pumps", "medics", "rain", "soldiers", "oxygen", "monks", "ropes", "engineers", "families"]


def day(n):
    return str(date(2018, 7, 1) + timedelta(n))


def reference(topic):
    """Topic t has t + 3 dates. The first two are neighbours, and the others are two days apart."""
    return {day(max(0, 2 * n - 1)): [f"The {WORDS[n]} reach the cave."] for n in range(topic + 3)}


def import_topics(tls, tmp_path, references):
    for topic, timeline in enumerate(references):
        articles = [(when, f"{text} The boys wait.") for when, (text,) in list(reference(topic).items())[:-1]]
        write_topic(tmp_path / "d" / f"t{topic}", articles, [list(timeline.items())])
    tls.add("d")


def register(tls, tmp_path, name, dates_kept):
    (tmp_path / name).mkdir(exist_ok=True)
    for topic, count in enumerate(dates_kept):
        (tmp_path / name / f"t{topic}.json").write_text(json.dumps(dict(list(reference(topic).items())[:count])))
    tls.compute("datewise", "selection.strategy=files", f"selection.path={name}", name=name)


def f_of_means(pairs):
    precision, recall = np.mean(pairs, axis=0)
    return 2 * precision * recall / (precision + recall)


def scipy_p(first, second):
    both, n = np.array([*first, *second]), len(first)

    def difference(a, b):
        return f_of_means(both[a]) - f_of_means(both[b])

    return stats.permutation_test((np.arange(n), np.arange(n, 2 * n)), difference, permutation_type="samples").pvalue


def test_the_2020_papers_tables(tls, tmp_path):
    import_topics(tls, tmp_path, map(reference, TOPICS))
    kept = {"clust": [1, 2, 1, 2, 1, 3, 2], "ours": [3, 3, 4, 4, 4, 4, 4], "tran": [3, 4, 3, 4, 5, 3, 4]}
    for name, counts in kept.items():
        register(tls, tmp_path, name, counts)
    dates = {name: [(1, count / (t + 3)) for t, count in enumerate(counts)] for name, counts in kept.items()}

    expected = {name: f_of_means(own) for name, own in dates.items()}
    assert dict(tls.sql("SELECT experiment, date_f1 FROM main_results")) == pytest.approx(expected)
    tested = (
        "SELECT baseline, difference, p FROM baseline_significance WHERE (experiment, metric) = ('ours', 'date_f1')"
    )
    assert tls.sql(tested) == [
        (name, pytest.approx(expected["ours"] - expected[name]), pytest.approx(scipy_p(dates["ours"], dates[name])))
        for name in ("clust", "tran")
    ]
    marks = dict(tls.sql("SELECT experiment, date_f1_marks FROM main_results"))
    assert marks == {"ours": "•", "tran": "•", "clust": None}
    assert tls.sql("SELECT method FROM main_comparison") == [("clust",), ("ours",), ("tran",)]

    adjacent = dict(tls.sql("SELECT experiment, adjacent_ratio FROM adjacent_dates"))
    assert adjacent[None] == pytest.approx(np.mean([1 / (t + 2) for t in TOPICS]))
    assert adjacent["ours"] == pytest.approx(np.mean([1 / (count - 1) for count in kept["ours"]]))

    # The number of sentences is known once a method has split the articles.
    assert tls.sql("FROM task_correlations WHERE property = 'compression_sentences'") == []
    tls.compute("pubcount", name="pubcount")
    described = (
        "SELECT topics, timelines, documents, sentences, duration, l, k, dates_published FROM dataset_statistics"
    )
    assert tls.sql(described) == [pytest.approx((7, 7, 5, 10, 9, 6, 1, np.mean([(t + 2) / (t + 3) for t in TOPICS])))]
    ar1 = tls.one("SELECT list(ar1 ORDER BY topic) FROM task_scores WHERE experiment = 'ours'")
    correlations = "SELECT property, (spearman, p, significant) FROM task_correlations WHERE experiment = 'ours'"
    found = dict(tls.sql(correlations))
    for name, amounts in {"l": TOPICS, "compression_sentences": [(t + 3) / (2 * t + 4) for t in TOPICS]}.items():
        rho, p = stats.spearmanr(amounts, ar1)
        assert found[name] == (pytest.approx(rho), pytest.approx(p), p < 0.05)
    assert found["k"] == (None, None, None)

    (row,) = tls.sql("SELECT ranker, ar1 FROM strategy_comparison WHERE experiment = 'pubcount'")
    assert row == ("pubcount", tls.one("SELECT ar1 FROM leaderboard WHERE experiment = 'pubcount'"))
    seconds = dict(tls.sql("SELECT asset, seconds FROM costs WHERE experiment = 'pubcount'"))
    whole = sum(seconds.values())
    times = "SELECT seconds, seconds_per_topic, method_seconds FROM running_times WHERE experiment = 'pubcount'"
    assert tls.sql(times) == [pytest.approx((whole, whole / 7, whole - seconds["metrics"]))]

    import_topics(tls, tmp_path, [reference(1), *map(reference, TOPICS[1:])])
    assert tls.sql("FROM baseline_significance") == tls.sql("FROM task_correlations") == []


def test_statistics_reach_an_open_client_and_outlive_damage(tls, tmp_path):
    import_topics(tls, tmp_path, [reference(1)])
    register(tls, tmp_path, "ours", [3])
    with duckdb.connect(tls.root / "tls.duckdb", read_only=True) as client:
        assert tls("register", "ours", "--name", "again").code == 0
        scores = client.execute("SELECT experiment, date_f1, flags FROM leaderboard").fetchall()
    assert [name for name, *_ in scores] == ["again", "ours"]
    for path in sorted((tls.root / "statistics").iterdir()):
        path.write_bytes(path.read_bytes()[:20] + b"\xff")
        assert tls.sql("SELECT experiment, date_f1, flags FROM leaderboard") == scores


@pytest.mark.parametrize("seed", range(4))
def test_the_statistics_equal_scipys(seed):
    chance = random.Random(seed)
    x, y = ([chance.randrange(6) for _ in range(5 + 4 * seed)] for _ in "xy")
    assert spearman(x, y) == pytest.approx(tuple(stats.spearmanr(x, y)))

    first, second = np.random.default_rng(seed).random((2, 8, 2))
    assert compare(first, second, [*"abcdefgh"]).p == pytest.approx(scipy_p(first, second))
    values = first[:, 0]
    bootstrap = stats.bootstrap([values], np.mean, method="percentile", rng=seed).confidence_interval
    assert interval(values[:, None]) == pytest.approx(tuple(bootstrap), abs=0.015)


def test_a_task_without_a_value_is_left_out_of_a_test():
    def scores(name, values):
        tasks = {(f"t{n}", 0): ScoredTask({"sa_rouge1": value}, {}, "same", []) for n, value in enumerate(values)}
        return ExperimentScores(name, tasks)

    pair = scores("a", [0.5, 0.5, None, 0.9, None]), scores("b", [0.4, 0.4, 0.1, None, None])
    (test,) = paired_tests(pair, "sa_rouge1", "task")
    assert (test.found.units, test.found.p) == (2, 0.5)
    assert (test.found.first, test.found.low, test.found.high) == pytest.approx((0.5, 0.1, 0.1))


def test_labels_are_flagged_and_named_as_the_source_of_ce():
    judged = {"ce": 3, "candidate_pairs": 10, "labelled_pairs": 0}
    labelled = judged | {"labelled_pairs": 10, "overruled_verdicts": 2}
    sources = [ce_source(tasks) for tasks in ([{"ar1": 0.1}], [judged], [judged, labelled], [labelled])]
    assert sources == [None, "judge", "judge and labels", "labels"]
    assert score_flags([judged, labelled, labelled]) == ["4 verdicts overruled by labels"]
