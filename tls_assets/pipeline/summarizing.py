"""One timeline of a user's articles: the graph of a run, on a store in memory, with no workspace and no Dagster."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path

import polars as pl

from tls_assets.corpus.articles import Articles, read_articles
from tls_assets.corpus.dataset import Topic, published_within
from tls_assets.corpus.days import parse_day
from tls_assets.corpus.edits import read_edits
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.story import story
from tls_assets.corpus.tasks import tasks
from tls_assets.errors import InputError
from tls_assets.experiment.loading import specs
from tls_assets.experiment.overrides import Overrides, as_typed
from tls_assets.experiment.settings import Experiment
from tls_assets.files import user_cache
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.output import printable
from tls_assets.pipeline.citations import cited_timeline
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.frozen import freeze
from tls_assets.pipeline.graph import Graph
from tls_assets.text.keywords import typed_keywords
from tls_assets.timeline import CitedTimeline
from tls_assets.warehouse.results import MemoryResults
from tls_assets.warehouse.topics import StoredTopic

log = logging.getLogger(__name__)


def summarize(
    articles: Articles,
    keywords: str | Sequence[str] | None = None,
    *,
    query: str | None = None,
    edits: str | PathLike[str] | None = None,
    method: str | PathLike[str] = "editorial",
    dates: int | None = None,
    sentences: int | None = None,
    from_: date | str | None = None,
    to: date | str | None = None,
    settings: Overrides = (),
    date_column: str | None = None,
    text_column: str | None = None,
    title_column: str | None = None,
    url_column: str | None = None,
    day_first: bool | None = None,
    timezone: str | None = None,
    encoding: str | None = None,
    language: str | None = None,
) -> CitedTimeline:
    """A timeline as `{date: [sentence, ...]}`, whose `sources` holds each date's articles.

    `articles` is a path, records or a Polars frame. The rest are the options of `tls summarize`.
    """
    days = {
        "task.start": from_ and parse_day(from_, "--from", day_first),
        "task.cutoff": to and parse_day(to, "--to", day_first),
    }
    if from_ and to and str(days["task.start"]) > str(days["task.cutoff"]):
        raise InputError(f"--from {days['task.start']} is after --to {days['task.cutoff']}")
    for option, value in (("dates", dates), ("sentences", sentences)):
        if value is not None and (not isinstance(value, int) or value < 1):
            raise InputError(f"--{option} should be a whole number from 1, not {value!r}")
    chosen = {key: value for key, value in (days | {"task.dates": dates, "task.sentences": sentences}).items() if value}
    experiment, notes = _experiment(str(method), [*as_typed(settings), *as_typed(chosen)]), Counter[str]()
    words = typed_keywords([keywords] if isinstance(keywords, str) else keywords or [])
    reading = Reading(date_column, text_column, title_column, url_column, day_first, timezone, encoding, language)
    corrections = read_edits(Path(edits).expanduser(), reading) if edits else None
    name = Path(articles).stem if isinstance(articles, str | PathLike) else "news"
    topic = story(name, read_articles(articles, reading, notes), words, query, notes)
    if topic.corpus.is_empty():
        listed = " or ".join(map(repr, words))
        raise InputError(
            "\n".join(f"{count} {note}" for note, count in notes.items())
            if query
            else f"no article holds {listed} as a whole word. For a word's other forms, and AND, OR or NOT, use --query"
        )
    _describe(topic, experiment)
    timeline = cited_timeline(query or ", ".join(words) or name, _computed(experiment, topic, corrections))
    if len(timeline) < (dates or 1):
        log.info(f"The articles give only {len(timeline)} dates.")
    return timeline


def _describe(topic: Topic, experiment: Experiment) -> None:
    corpus, inside = topic.corpus, published_within(topic.corpus, *experiment.task.visible(has_reference=False))
    topic.notes["articles outside --from and --to left out"] += len(corpus) - len(inside)
    for note, count in (+topic.notes).items():
        log.info(printable(f"{count} {note}"))
    if inside.is_empty():
        span = f"{corpus['published'][0]} to {corpus['published'][-1]}"
        raise InputError(f"no article lies within --from and --to: they span {span}")
    log.info(f"{len(inside)} articles, from {inside['published'][0]} to {inside['published'][-1]}")


def _experiment(method: str, settings: Sequence[str]) -> Experiment:
    spec, *others = specs(method, [*settings, "judge.enabled=false"])
    experiment = spec.load()
    if others:
        raise InputError(f"{method}: is a sweep, and one timeline takes one method")
    if any(strategy.reads() & {"reference", "files"} for strategy in experiment.strategies().values()):
        raise InputError(f"{method}: needs a reference. Import the articles with --reference, and use `tls run`")
    if experiment.rankers.dataset or experiment.rankers.source == "other-topics":
        raise InputError(f"{method}: trains on a workspace's topics. Import the articles, and use `tls run`")
    return experiment


def _computed(experiment: Experiment, topic: Topic, edits: pl.DataFrame | None) -> dict[str, pl.DataFrame]:
    """Model calls are kept in the user's cache, so that an interrupted run goes on where it stopped."""
    frozen, store = freeze(experiment, Identities(user_cache() / "models")), MemoryResults()
    for role, model in frozen.models().items():
        log.info(f"{role}: {model}")
    (task,) = tasks(topic, 0)
    stored = StoredTopic(
        topic.name, topic.keywords, len(topic.corpus), store.put("corpus", topic.corpus), {None: task}, {}
    )
    stored = stored if edits is None else replace(stored, edits=store.put("edits", edits))
    graph = Graph(frozen, topic.name, lambda _: {topic.name: stored}, store)
    with closing(Runtime(user_cache() / "calls")) as runtime:
        computer = Computer(graph, runtime, "")
        computer.ensure(*graph.nodes("timelines", topic.name))
    for record in computer.computed:
        if notes := Usage(Counter(record.counts)).notes():
            log.info(f"{record.asset}: {notes}")
    return {"corpus": topic.corpus} | {each.asset: store.read(each.asset, each.content) for each in computer.computed}
