import csv
import re

import numpy as np
import pytest
from scipy.sparse import csr_array
from scripted import DEMO, demo_articles, demo_reference, write_dataset, write_topic
from sklearn.feature_extraction.text import TfidfTransformer

from tls_assets.experiment.loading import presets, specs
from tls_assets.methods.classical import markov_clustering as markov
from tls_assets.methods.classical.summarizers import SUMMARIZERS, centroid_opt
from tls_assets.methods.common.collection import tf_idf, unit_rows
from tls_assets.methods.common.groups import components

PRESETS = [name for name in presets() if not specs(name)[0].load().judge.enabled and "news-tls" not in name]


def vectors(seed):
    counts = np.random.default_rng(seed).poisson(0.4, (25, 12)).astype(float)
    return unit_rows(csr_array(counts))


def test_tf_idf_is_that_of_scikit_learn():
    counts = csr_array(np.random.default_rng(0).poisson(0.5, (9, 7)).astype(float))
    assert tf_idf(counts).toarray() == pytest.approx(TfidfTransformer().fit_transform(counts).toarray())


@pytest.mark.parametrize("seed", range(3))
def test_centroid_opt_is_greedy_on_the_cosine(seed):
    dense, expected = vectors(seed).toarray(), []
    for _ in range(3):
        sums = dense[expected].sum(axis=0) + dense
        cosines = sums @ dense.sum(axis=0) / np.maximum(np.linalg.norm(sums, axis=1), 1e-9)
        expected.append(max((n for n in range(25) if n not in expected), key=cosines.__getitem__))
    assert centroid_opt(vectors(seed), np.ones(25, bool), 3) == expected


@pytest.mark.parametrize("name", SUMMARIZERS)
def test_summarizers_keep_to_keywords_and_skip_copies(name):
    matrix = unit_rows(csr_array(np.array([[1.0, 1, 0], [1, 1, 0], [1, 1, 1], [0, 0, 1]] * 3)))
    chosen = SUMMARIZERS[name](matrix, np.arange(12) % 4 != 2, 3)
    assert [n % 4 // 2 for n in chosen] == [0, 1]


def test_markov_clustering_cuts_a_weak_bridge():
    weights = np.kron(np.eye(2), np.ones((3, 3))) - np.eye(6)
    weights[2, 3] = weights[3, 2] = 0.1
    flow = markov.markov_flow(csr_array(weights))
    for grouping in (components, markov.attractors):
        assert [group.tolist() for group in grouping(flow)] == [[0, 1, 2], [3, 4, 5]]


def is_trim(text, source):
    """A trim takes words out, and neither adds nor moves any."""
    left = iter(re.findall(r"\w+", source.lower()))
    return all(word in left for word in re.findall(r"\w+", text.lower()))


def test_every_preset_keeps_the_rules(tls, tmp_path):
    write_dataset(tmp_path / "d", topics=3)
    write_topic(tmp_path / "d" / "x-empty", [], [demo_reference()[1:3]])
    write_topic(
        tmp_path / "d" / "x-wordless",
        [("2018-07-02", "?"), {"time": "2018-07-03", "title": "A", "text": ""}],
        [demo_reference()[1:4]],
    )
    tls.add("d")
    variants = {preset: (preset,) for preset in PRESETS}
    variants |= {f"d-{r}": ("datewise", f"clusters.ranker={r}") for r in ("mentioncount", "classification")}
    variants |= {f"c-{r}": ("clust", f"clusters.ranker={r}") for r in ("size", "regression-dates", "regression-rouge")}
    for name, arguments in variants.items():
        tls.compute(*arguments, name=name)

    board = {name: rest for name, *rest in tls.sql("SELECT experiment, tasks, ar1, flags FROM leaderboard")}
    assert set(board) == set(variants)
    assert all(
        tasks == 5 and ar1 > 0 and (flags == "oracle") == ("oracle" in name)
        for name, (tasks, ar1, flags) in board.items()
    )
    # The oracle chooses among whole sentences, so it is no bound on a method that trims them.
    assert board["oracle-full"][1] == max(ar1 for name, (_, ar1, _) in board.items() if name != "editorial")
    assert not tls.sql(
        """SELECT experiment FROM timelines JOIN tasks USING (dataset, topic, reference)
           GROUP BY experiment, topic, l, k HAVING count(*) > l * k
               OR bool_or(date NOT BETWEEN window_start AND window_end)
               OR bool_or(NOT text ~ '(?i).*(cave|boys).*' AND doubtful IS NOT true)"""
    )
    cited = tls.sql(
        """SELECT experiment, text, list(source) FROM timeline_sources
           GROUP BY experiment, topic, reference, date, position, text"""
    )
    assert len(cited) == tls.one("SELECT count(*) FROM timelines")
    for name, text, sources in cited:
        # Only editorial also cites the other articles that report an event.
        assert len(sources) == 1 or name == "editorial"
        assert any(is_trim(text, source) for source in sources) if name == "editorial" else [text] == sources
    assert tls.one(
        "SELECT bool_and(text IN (SELECT title FROM corpus)) FROM timelines WHERE experiment = 'datewise-titles'"
    )
    for view in ("main_results", "adjacent_dates", "strategy_comparison", "task_correlations", "running_times"):
        assert tls.one(f"SELECT count(*) FROM {view} WHERE experiment = 'datewise'") > 0
    ours = tls("compare", "oracle-full", "clust", "--metric", "ar1", "--format=json").json[0]["p"]
    in_sql = (
        "SELECT p FROM baseline_significance WHERE (experiment, baseline, metric) = ('oracle-full', 'clust', 'ar1')"
    )
    assert tls.one(in_sql) == pytest.approx(ours, abs=0.03)


def test_a_topics_own_reference_never_reaches_its_timeline(tls, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=3))
    tls.compute("tran")
    keys = "SELECT asset, topic, key FROM lineage WHERE asset IN ('rankers', 'clusters', 'timelines')"
    before = set(tls.sql(keys))
    # The same window, l and k, with other dates and words.
    reference = demo_reference()
    reference[2] = ["2018-06-29", ["The prime minister visits."]]
    (tmp_path / "d/t0/timelines.jsonl").write_text(str(reference).replace("'", '"'))
    tls.compute("tran")
    assert {topic for _, topic, _ in set(tls.sql(keys)) - before} == {"t1", "t2"}


def test_shipped_weights_and_training_on_another_dataset(tls, tmp_path):
    tls.add(DEMO)
    tls.add(write_dataset(tmp_path / "mine", topics=3), "mine")
    tls.compute("tran", name="shipped")
    tls.compute("tran", "rankers.dataset=mine", name="own")
    assert dict(tls.sql("SELECT experiment, flags FROM leaderboard")) == {"shipped": "shipped weights", "own": None}
    # t0 is the demo itself, so only the other two topics have given examples.
    assert tls.compute("tran", dataset="mine", name="on mine")["examples"]["computed"] == 1


def test_dataset_tags_are_refused_where_there_are_none(tls, tmp_path):
    write_topic(tmp_path / "d" / "t", demo_articles())
    tls.add("d")
    with pytest.raises(ValueError, match="needs preprocessed articles"):
        tls.compute("clust-news-tls")


def test_news_tls_options_match_its_scores(tls, shared):
    tls.add(shared / "t17" / "mj")
    tls.compute("clust-news-tls")
    with (shared / "golden" / "news-tls-scores.csv").open() as file:
        (theirs,) = [row for row in csv.DictReader(file) if (row["topic"], row["method"]) == ("mj", "clust")]
    ours = tls.sql("SELECT ar1_p, ar1_r, date_p FROM task_scores")[0]
    assert ours == pytest.approx([float(theirs[name]) for name in ("ar1_p", "ar1_r", "date_p")], abs=0.005)
    tls.compute("datewise", name="leaking")
    assert "trained on this data" in tls.one("SELECT flags FROM leaderboard WHERE experiment = 'leaking'")
