import json
from datetime import date

import numpy as np
import pytest
from scripted import DEMO, answer, completion, demo_articles, demo_reference, kind, write_dataset, write_topic
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from tls_assets.methods.cascade.grounding import is_grounded
from tls_assets.methods.common.trees import boosted, from_forest, summed

MONDAY = date(2018, 7, 2)
NO_JUDGE = "judge.enabled=false"


def test_plain_trees_predict_what_scikit_learn_does():
    chance = np.random.default_rng(0)
    features, unseen = (chance.normal(size=(rows, 5)).astype(np.float32) for rows in (400, 200))
    labels = features[:, 0] * features[:, 1] + features[:, 2] > 0
    boosting = HistGradientBoostingClassifier(max_iter=10, max_depth=4, random_state=0).fit(features, labels)
    forest = ExtraTreesClassifier(10, max_depth=5, min_samples_leaf=20, random_state=0).fit(features, labels)
    stored = json.loads(json.dumps([boosted(clone(boosting), features, labels), from_forest(forest)]))
    assert summed(stored[0], unseen) == pytest.approx(boosting.decision_function(unseen), abs=1e-4)
    assert summed(stored[1], unseen) == pytest.approx(forest.predict_proba(unseen)[:, 1], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "grounded"),
    [
        ("British divers find 12 boys alive in Tham Luang.", True),
        ("Divers find the boys alive.", True),
        ("British divers find 13 boys alive.", False),
        ("British divers find eleven boys alive.", False),
        ("Australian divers find twelve boys alive.", False),
        ("The government promises an inquiry into safety.", False),
        ("", False),
    ],
)
def test_names_and_numbers_must_be_in_the_sources(text, grounded):
    sources = ["Two British divers found all twelve boys alive in the Tham Luang cave."]
    assert is_grounded(text, sources, "cave rescue") is grounded


def test_the_extractive_cascade_finds_the_demos_events_and_cites_them(tls):
    tls.add(DEMO)
    tls.compute("cascade-extractive")
    assert tls.one("SELECT date_f1 FROM leaderboard") > 0.8
    cited = tls.sql("SELECT count(DISTINCT date), bool_and(article_id IS NOT NULL) FROM timeline_sources")
    assert cited == [(6, True)]


def test_a_topics_own_reference_does_not_reach_its_timeline(tls, tmp_path):
    tls.add(write_dataset(tmp_path / "d", topics=3))
    tls.compute("cascade-extractive")
    rankers = "SELECT * EXCLUDE (experiment) FROM rankers WHERE topic = '{}' ORDER BY ALL"
    before = [tls.sql(rankers.format(topic)) for topic in ("t0", "t1")]
    timeline = tls.sql("FROM timelines WHERE topic = 't0' ORDER BY date")

    # The same window, l and k.
    first, *inner, last = demo_reference()
    other = [first, *([f"2018-07-1{n}", ["Heavy rain hampers the pumps."]] for n in range(1, len(inner) + 1)), last]
    (tmp_path / "d" / "t0" / "timelines.jsonl").write_text(json.dumps(other))
    tls.add(tmp_path / "d")
    tls.compute("cascade-extractive")
    assert tls.sql(rankers.format("t0")) == before[0]
    assert tls.sql(rankers.format("t1")) != before[1]
    assert tls.sql("FROM timelines WHERE topic = 't0' ORDER BY date") == timeline


@pytest.mark.parametrize(
    ("references", "setting", "told"),
    [(0, (), 1), (1, (), 2), (1, ("milestones.merge_repeats=true",), 1), (0, ("milestones.merge_repeats=false",), 2)],
)
def test_repeats_are_merged_for_readers_and_not_for_scores(tls, tmp_path, references, setting, told):
    articles = [
        ("2018-07-02", "British divers found the missing boys alive inside the cave."),
        ("2018-07-04", "The missing boys were found alive inside the cave by British divers."),
        ("2018-07-20", "Doctors discharged the boys from a hospital in the city."),
    ]
    write_topic(tmp_path / "d" / "t", articles, [[[day, [text]] for day, text in articles]] * references)
    tls.add("d")
    tls.compute("cascade-extractive", "task.dates=3", *setting)
    assert tls.one("SELECT count(*) FROM timelines WHERE text LIKE '%British%'") == told
    assert tls.one("SELECT count(*) FROM timelines WHERE text LIKE 'Doctors%'") == 1


def test_a_cutoff_hides_later_articles_from_every_stage(tls, tmp_path):
    write_topic(tmp_path / "all" / "t", demo_articles())
    write_topic(tmp_path / "early" / "t", [each for each in demo_articles() if each["time"][:10] <= "2018-07-06"])
    for name in ("all", "early"):
        tls.add(name, name)
        tls.compute("cascade-extractive", "task.cutoff=2018-07-06", dataset=name)
    for relation in ("snippets", "timelines"):
        rows = [
            tls.sql(f"SELECT date, text FROM {relation} WHERE dataset = '{name}' ORDER BY ALL")
            for name in ("all", "early")
        ]
        assert rows[0] == rows[1] != []


class TestWithAModel:
    @pytest.fixture
    def experiment(self, tls, server, tmp_path):
        tls.add(DEMO)
        return server.experiment(tmp_path / "e.toml", "cascade")

    def test_it_shares_the_short_list_and_cites_its_sources(self, tls, server, experiment):
        tls.compute("cascade-extractive", name="extractive")
        assert tls.compute(experiment, NO_JUDGE)["clusters"]["computed"] == 0
        assert tls.one("SELECT count(*) FROM milestones WHERE experiment = 'e' AND origin = 'generated'") >= 4
        assert tls.one("SELECT count(DISTINCT date) FROM timeline_sources WHERE experiment = 'e'") == 6

    def test_an_invented_name_falls_back_and_is_counted(self, tls, server, experiment):
        def invent(body):
            reply = answer(body)
            for event in [] if kind(body) == "verdict" else reply.get("events", [reply]):
                event["text"] = "Elon Musk says: " + event["text"]
            return completion(reply)

        server.script = invent
        tls.compute(experiment, NO_JUDGE)
        assert tls.one("SELECT count(*) FROM milestones WHERE text LIKE '%Musk%' OR origin = 'generated'") == 0
        fallen = tls.one("SELECT count(*) FROM milestones WHERE origin = 'fallback'")
        counted = "SELECT counts['ungrounded_milestones'] FROM lineage WHERE asset = 'milestones'"
        assert tls.one(counted) == fallen > 0

    def test_the_budget_limits_what_is_read(self, tls, server, experiment):
        asked = []
        for budget in (0, 100, 1000):
            tls.compute(experiment, NO_JUDGE, f"milestones.token_budget={budget}", "selection.n=1")
            asked.append(len(server.requests))
            assert tls.one("SELECT count(DISTINCT date) FROM timelines") == 6
        assert 0 == asked[0] < asked[1] < asked[2]

    def test_the_model_merges_neighbouring_days_and_settles_the_date(self, tls, server, experiment, tmp_path):
        articles = [
            ("2018-07-03", "British divers found the missing boys alive inside the cave."),
            ("2018-07-04", "The missing boys were found alive inside the cave by British divers on Monday."),
        ]
        write_topic(tmp_path / "two" / "t", articles)
        tls.add("two", "two")
        told = {"text": "British divers find the boys alive.", "day": "Monday 2 Jul"}
        server.script = lambda body: completion({"events": [told]} if kind(body) == "events" else told)
        tls.compute(experiment, NO_JUDGE, "milestones.token_budget=2000", "selection.n=1", dataset="two")
        assert server.asked("events")
        assert tls.sql("SELECT date, text FROM timelines") == [(MONDAY, told["text"])]

    def test_the_model_has_a_say_near_the_cut(self, tls, server, experiment):
        server.script = lambda body: completion(0.999 if "Prime Minister" in str(body) else 0.001)
        settings = (NO_JUDGE, "task.dates=2", "clusters.pool=6", "milestones.token_budget=0", "selection.n=0.5")
        for weight, favoured in ((0, 0), (5, 1)):
            tls.compute(experiment, *settings, "selection.token_budget=1000", f"selection.weight={weight}")
            assert tls.one("SELECT count(*) FROM timelines WHERE text LIKE 'Prime Minister%'") == favoured
