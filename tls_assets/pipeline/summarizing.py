"""One timeline of a user's articles: the graph of a run, on a store in memory, with no workspace and no Dagster."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from os import PathLike
from pathlib import Path

import polars as pl

from tls_assets.chronology.document import Chronology
from tls_assets.chronology.merging import next_version
from tls_assets.chronology.sheets import read_edits
from tls_assets.corpus.articles import Articles, read_articles
from tls_assets.corpus.benchmarks.layouts import read_keywords
from tls_assets.corpus.dataset import Topic, published_within
from tls_assets.corpus.days import parse_day
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.story import story
from tls_assets.corpus.tasks import tasks
from tls_assets.errors import InputError
from tls_assets.experiment.loading import specs
from tls_assets.experiment.overrides import FlatSettings
from tls_assets.experiment.settings import Experiment
from tls_assets.files import Location, user_cache
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.output import printable
from tls_assets.pipeline.citations import cited_timeline
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.graph import Graph, Holder
from tls_assets.pipeline.importing import words_and_file
from tls_assets.pipeline.resolving import resolve
from tls_assets.text.keywords import typed_keywords
from tls_assets.timeline import CitedTimeline
from tls_assets.warehouse.results import MemoryResults
from tls_assets.warehouse.topics import StoredTopic

log = logging.getLogger(__name__)


def task_settings(
    dates: int | None, sentences: int | None, from_: date | str | None, to: date | str | None, day_first: bool | None
) -> FlatSettings:
    """Turns the options that shape a timeline into the settings that they stand for."""
    first, last = from_ and parse_day(from_, "--from", day_first), to and parse_day(to, "--to", day_first)
    if first and last and str(first) > str(last):
        raise InputError(f"--from {first} is after --to {last}")
    for option, value in (("dates", dates), ("sentences", sentences)):
        if value is not None and (not isinstance(value, int) or value < 1):
            raise InputError(f"--{option} should be a whole number from 1, not {value!r}")
    settings = {"task.start": first, "task.end": last, "task.dates": dates, "task.sentences": sentences}
    return {key: value for key, value in settings.items() if value}


def summarize(
    articles: Articles,
    keywords: Sequence[Location],
    query: str | None,
    edits: Location | None,
    experiment: Experiment,
    reading: Reading,
) -> CitedTimeline:
    """Reads the articles that the keywords and the query select, and makes their timeline by this experiment."""
    typed, file = words_and_file(keywords)
    if file:
        typed += [word for words in read_keywords(file).values() for word in words]
    words, notes = typed_keywords(typed), Counter[str]()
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
    tables = {"corpus": topic.corpus}
    if edits:
        handed_in = read_edits(Path(edits).expanduser(), reading, topic.corpus)
        tables["chronology"] = next_version(Chronology(), handed_in, topic.corpus).table()
    tables |= _computed(experiment, topic, tables.get("chronology"))
    timeline = cited_timeline(query or ", ".join(typed) or name.replace("_", " "), tables, experiment.task.days)
    if not timeline and (experiment.task.start or experiment.task.end):
        raise InputError(f"the articles tell of no day within --from and --to: they span {_span(topic.corpus)}")
    if len(timeline) < (experiment.task.dates or 1):
        log.info(f"The articles give only {len(timeline)} dates.")
    return timeline


def _span(corpus: pl.DataFrame) -> str:
    return f"{corpus['published'][0]} to {corpus['published'][-1]}"


def _describe(topic: Topic, experiment: Experiment) -> None:
    """Logs which articles are read, and refuses settings that leave none."""
    corpus, inside = topic.corpus, published_within(topic.corpus, None, experiment.task.cutoff)
    topic.notes["articles after task.cutoff left out"] += len(corpus) - len(inside)
    for note, count in (+topic.notes).items():
        log.info(printable(f"{count} {note}"))
    if inside.is_empty():
        raise InputError(f"every article is later than task.cutoff: they span {_span(corpus)}")
    log.info(f"{len(inside)} articles, from {_span(inside)}")


def one_method(method: Location, settings: FlatSettings) -> Experiment:
    """Loads an experiment, and refuses one that can't make a single timeline without a workspace."""
    spec, *others = specs(method, settings | {"judge.enabled": False})
    experiment = spec.load()
    if others:
        raise InputError(f"{method}: is a sweep, and one timeline takes one method")
    if any(strategy.reads() & {"reference", "files"} for strategy in experiment.strategies().values()):
        raise InputError(f"{method}: needs a reference. Import the articles with --reference, and use `tls run`")
    if experiment.rankers.dataset or experiment.rankers.source == "other-topics":
        raise InputError(f"{method}: trains on a workspace's topics. Import the articles, and use `tls run`")
    return experiment


def _computed(experiment: Experiment, topic: Topic, chronology: pl.DataFrame | None) -> dict[str, pl.DataFrame]:
    """Computes every stage of a method. Answers are kept in the user's cache, so that an interrupted run goes on."""
    resolved, store = resolve(experiment, Identities(user_cache() / "models")), MemoryResults()
    for role, model in resolved.models().items():
        log.info(f"{role}: {model}")
    (task,) = tasks(topic, 0)
    stored = StoredTopic(
        topic.name, topic.keywords, len(topic.corpus), store.put("corpus", topic.corpus), {None: task}, {}
    )
    decided = {} if chronology is None else {Holder(topic.name): store.put("chronology", chronology)}
    graph = Graph(resolved.recipes({}), topic.name, lambda _: {topic.name: stored}, store, decided)
    with closing(Runtime(user_cache() / "calls")) as runtime:
        computer = Computer(resolved, graph, runtime, "")
        computer.ensure(*graph.nodes("timelines", topic.name))
    for record in computer.computed:
        if notes := Usage(Counter(record.counts)).notes():
            log.info(f"{record.asset}: {notes}")
    return {each.asset: store.read(each.asset, each.content) for each in computer.computed}
