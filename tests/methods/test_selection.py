"""What FS-LLM-TLS's selection is shown, and which of its entries are credited to the model."""

import re
from collections import Counter
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from tls_assets.llm.prompt import Prompt
from tls_assets.methods.common.event_clusters import periods_of, ranked_clusters
from tls_assets.methods.fs_llm_tls.hybrid_selection import HybridSelection
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import MILESTONES, snippets_table, table

START = date(2000, 1, 1)


def ranked(days, texts, vectors, groups):
    snippets = snippets_table({"date": START + timedelta(day), "text": t} for day, t in zip(days, texts, strict=True))
    inputs = {"snippets": snippets, "embeddings": pl.DataFrame({"vector": vectors}), "keywords": ("ruiz",)}
    return ranked_clusters(Given(inputs | {"window": (START, date.max)}, Counter()), groups, periods_of(snippets))


def test_the_first_clusters_of_one_size_span_the_story_though_most_reports_are_early():
    days = [*range(200), *range(200, 3200, 60)]
    clusters = ranked(days, ["Ruiz"] * 250, [[1.0]] * 250, [[n] for n in range(250)])
    assert set(clusters["date"][:16].dt.year()) == set(range(2000, 2009))


def test_size_comes_first_then_a_keyword_then_likeness_to_the_story():
    texts = ["A choir sings", "Ruiz cooks", "Ruiz resigns", "Rain falls", "Rain falls"]
    vectors = [[1.0, 0.0], [0.0, 1.0], *[[1.0, 0.0]] * 3]
    clusters = ranked([0] * 5, texts, vectors, [[0], [1], [2], [3, 4]])
    assert clusters["snippet_ids"].to_list() == [[3, 4], [2], [1], [0]]


def selected(choose, dates=10, room=10**6):
    """Selects from 5l milestones with a model whose `choose` orders the listed ones. Also returns its prompts."""
    prompts = []

    def ask(questions):
        for question in questions:
            prompts.append(question.fields)
            listed = [int(n) for n in re.findall(r"Event (\d+)", question.fields["candidates"])]
            yield {"picks": [listed.index(n) + 1 for n in choose(listed)[: int(question.fields["count"])]]}

    def fits(question):
        return sum(question.fields[name].count("Event") for name in ("chosen", "candidates")) <= room

    rows = [
        {"cluster_id": n, "date": START + timedelta(n), "text": f"Event {n}", "sentences": [f"Event {n}"]}
        for n in range(5 * dates)
    ]
    model = SimpleNamespace(ask=lambda questions: list(ask(questions)), fits=fits)
    inputs = {"milestones": table(rows, MILESTONES), "topic": "t", "l": dates, "model": model, "prompt": Prompt("")}
    timeline = HybridSelection().run(given := Given(inputs, Counter()))
    return dict(timeline.group_by("selected_by").agg("cluster_id").rows()), given.counts, prompts


@pytest.mark.parametrize("room", [10**6, 20])
@pytest.mark.parametrize("choose", [list, lambda listed: listed[:2] + listed[3:]], ids=["exactly", "mostly"])
def test_a_model_that_takes_what_is_listed_first_gets_no_credit(choose, room):
    entries, counts, _ = selected(choose, room=room)
    assert entries.keys() == {"size", "fill"} and entries["fill"] == [5, 6, 7, 8, 9]
    assert counts["picks_in_listed_order"] >= 5 and counts["picks_filled_by_size"] == 5


@pytest.mark.parametrize("room", [10**6, 20])
def test_a_model_that_prefers_the_largest_clusters_in_any_order_keeps_its_credit(room):
    entries, counts, _ = selected(sorted, room=room)
    assert entries["model"][:4] == [5, 6, 7, 8] and "fill" not in entries and not counts["picks_in_listed_order"]


def test_picks_from_all_over_the_list_take_one_call():
    entries, _, prompts = selected(lambda listed: listed[::8])
    assert entries["model"] == [5, 13, 21, 29, 37] and len(prompts) == 1


def test_a_long_timeline_leaves_room_for_candidates_in_a_small_context():
    entries, _, prompts = selected(lambda listed: sorted(listed, key=np.sin), dates=158, room=81)
    assert len(entries["model"]) == 79 and len(prompts) < 20
