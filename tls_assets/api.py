"""The public functions. Each imports what it needs when it is called, so that a command loads only its own part."""

from __future__ import annotations

import logging
import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tls_assets.files import Location

if TYPE_CHECKING:
    import polars as pl

    from tls_assets.analysis.file_scores import Timelines
    from tls_assets.analysis.labels import Agreement
    from tls_assets.corpus.articles import Articles
    from tls_assets.defs.launching import Finished
    from tls_assets.experiment.overrides import Overrides
    from tls_assets.llm.checkup import Finding
    from tls_assets.metrics.audit import Audit
    from tls_assets.metrics.terms import Tokenizer
    from tls_assets.text.dates.anchors import DateMention
    from tls_assets.timeline import CitedTimeline, Timeline
    from tls_assets.warehouse.datasets import ImportReport
    from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


def summarize(
    articles: Articles,
    keywords: str | Sequence[str] | None = None,
    *,
    query: str | None = None,
    edits: Location | None = None,
    method: Location | None = None,
    dates: int | None = None,
    sentences: int | None = None,
    from_: date | str | None = None,
    to: date | str | None = None,
    settings: Overrides = None,
    model: str | None = None,
    base_url: str | None = None,
    batch: Location | None = None,
    **reading: Any,
) -> CitedTimeline:
    """Makes a timeline of `articles`, which is a path, records or a Polars frame. It needs no workspace.

    The timeline is `{date: [sentence, ...]}`, and its `sources` holds each date's articles. The method is `editorial`,
    or `cascade` if a model is named. The options are those of `tls summarize`.
    """
    from tls_assets.corpus.readers.records import Reading
    from tls_assets.experiment.overrides import overrides
    from tls_assets.migration.calls import migrate_user_cache
    from tls_assets.pipeline import summarizing

    migrate_user_cache()
    how = Reading(**reading)
    changes = overrides(settings, model, base_url, batch)
    changes |= summarizing.task_settings(dates, sentences, from_, to, how.day_first)
    experiment = summarizing.one_method(method or ("cascade" if model or base_url or batch else "editorial"), changes)
    return summarizing.summarize(articles, _listed(keywords), query, edits, experiment, how)


def import_dataset(path: Location | None = None, name: str | None = None, **options: Any) -> pl.DataFrame:
    """Imports articles, a benchmark or references alone, and returns the dataset's rows of `tasks`.

    The options are those of `import_files`.
    """
    report = import_files(path, name, **options)
    for line in report.note_lines():
        log.info(line)
    where = "FROM tasks WHERE dataset = ? ORDER BY topic, reference"
    return sql(where, [report.name], workspace=options.get("workspace"))


def import_files(
    path: Location | None,
    name: str | None,
    *,
    add: bool = False,
    replace: bool = False,
    keywords: Location | Sequence[str] | None = None,
    keyword: str | Sequence[str] | None = None,
    query: str | None = None,
    topic: str | None = None,
    edits: Location | None = None,
    reference: Location | Sequence[Location] | None = None,
    workspace: Location | None = None,
    **reading: Any,
) -> ImportReport:
    """Does what `tls import` does, and reports what was read. A keyword is a word, or a JSON file of topics' words."""
    from tls_assets.corpus.readers.records import Reading
    from tls_assets.migration import migrate
    from tls_assets.pipeline.importing import import_part

    migrate(workspace)
    words = [*_listed(keyword), *_listed(keywords)]
    return import_part(
        workspace, path, name, add, words, topic, _listed(reference), Reading(**reading), query, edits, replace
    )


def run(experiment: Location, dataset: str | None = None, settings: Overrides = None, **options: Any) -> pl.DataFrame:
    """Brings an experiment or a sweep up to date, and returns its rows of `leaderboard`.

    The options are those of `launch`.
    """
    return launch(experiment, dataset, settings, **options).scores


def launch(
    experiment: Location,
    dataset: str | None = None,
    settings: Overrides = None,
    *,
    topics: str | Sequence[str] | None = None,
    name: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    batch: Location | None = None,
    steady: bool | None = None,
    retry_fallbacks: bool = False,
    dask: str | None = None,
    workspace: Location | None = None,
) -> Finished:
    """Does what `tls run` does, and returns the scores with what each run computed and reused."""
    from tls_assets.defs.launching import launch_all
    from tls_assets.experiment.overrides import overrides
    from tls_assets.migration import migrate
    from tls_assets.pipeline.chronologies import Chronologies
    from tls_assets.pipeline.registry import partitions_of
    from tls_assets.warehouse.workspace import Workspace

    migrate(workspace)
    opened, changes = Workspace(workspace), overrides(settings, model, base_url, batch)
    partitions = partitions_of(opened, experiment, dataset, _listed(topics), changes, name)
    for partition in partitions if steady is not None else ():
        Chronologies(opened, partition.dataset).set_steady(partition, bool(steady))
    return launch_all(opened, partitions, dask, retry_fallbacks)


def plan(
    experiment: Location,
    dataset: str | None = None,
    settings: Overrides = None,
    *,
    topics: str | Sequence[str] | None = None,
    name: str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    batch: Location | None = None,
    retry_fallbacks: bool = False,
    workspace: Location | None = None,
) -> pl.DataFrame:
    """Says what `run` would compute, why, and at what cost, in a row for each experiment and asset."""
    from dataclasses import asdict

    import polars as pl

    from tls_assets.experiment.overrides import overrides
    from tls_assets.llm.identity import Identities
    from tls_assets.pipeline import planner
    from tls_assets.pipeline.registry import partitions_of

    opened, changes = open_workspace(workspace), overrides(settings, model, base_url, batch)
    identities = Identities(opened.models)
    rows = [
        {"experiment": partition.spec.name, "dataset": partition.dataset, "asset": asset} | asdict(planned)
        for partition in partitions_of(opened, experiment, dataset, _listed(topics), changes, name)
        for asset, planned in planner.plan(opened, partition, identities, retry_fallbacks=retry_fallbacks).items()
    ]
    return pl.DataFrame(rows, schema_overrides={"reasons": pl.List(pl.String)})


def timelines(
    experiment: str,
    dataset: str | None = None,
    *,
    topics: str | Sequence[str] | None = None,
    workspace: Location | None = None,
) -> dict[str, CitedTimeline]:
    """Returns the timelines that `tls export` writes, by the names of their files."""
    from tls_assets.report.stored import newest_timelines

    return newest_timelines(*open_dataset(workspace, dataset), experiment, _listed(topics))


def sql(query: str, parameters: Sequence[Any] = (), *, workspace: Location | None = None) -> pl.DataFrame:
    """Answers a query of the workspace. Each `?` in it stands for one of `parameters`."""
    from tls_assets.warehouse.catalogue import frame

    return frame(open_workspace(workspace), query, parameters)


def check_model(
    experiment: Location = "fs-llm-tls",
    settings: Overrides = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
) -> list[Finding]:
    """Makes a few calls to the generator or judge that is named, and returns what works and what to set."""
    from tls_assets.experiment.loading import specs
    from tls_assets.experiment.overrides import overrides
    from tls_assets.llm.checkup import check_models
    from tls_assets.migration.calls import migrate_user_cache

    migrate_user_cache()
    loaded = specs(experiment, overrides(settings, model, base_url))[0].load()
    return check_models(loaded.generator, loaded.judge if loaded.judge.kind == "llm" else None)


def compare(
    *experiments: str | Sequence[str],
    dataset: str | None = None,
    metrics: str | Sequence[str] = ("ar1", "ar2", "date_f1"),
    trials: int = 10_000,
    seed: int = 0,
    alpha: float = 0.05,
    workspace: Location | None = None,
) -> pl.DataFrame:
    """Tests each pair of experiments, or of all on the dataset. `NAME@RUN` is an experiment as a run left it."""
    from tls_assets.analysis.comparison import comparisons

    opened, dataset = open_dataset(workspace, dataset)
    names = [name for each in experiments for name in _listed(each)]
    return comparisons(opened, dataset, names, _listed(metrics), trials, seed, alpha)


def score(
    prediction: Timelines,
    references: Timelines | Sequence[Timelines],
    *,
    tokenizer: Tokenizer = "standard",
    semantic: bool = False,
    topic: str | None = None,
    settings: Overrides = None,
    workspace: Location | None = None,
) -> dict[str, Any]:
    """Scores a timeline against one or more references: ROUGE-1 and -2 in every variant, and Date-F1.

    AR-1 is `score(...)["align+ m:1"]["rouge_1"]["f_score"]`. With `semantic`, the judge adds the metrics of semantic
    alignment under "semantic". A timeline is a mapping of dates to sentences, or a path. Several predictions, in a
    file or a folder, are averaged, and each one's scores are under "tasks".
    """
    from tls_assets.analysis.file_scores import score_timelines

    return score_timelines(prediction, references, tokenizer, semantic, topic, settings, workspace)


def explain(
    experiment: str,
    other: str | None = None,
    dataset: str | None = None,
    *,
    metric: str = "ar1",
    topic: str | None = None,
    workspace: Location | None = None,
) -> dict[str, Any]:
    """Traces an experiment's score to its stages, verdicts and sources, or says how `other` differs from it."""
    from tls_assets.analysis.explanation import difference, trace_score
    from tls_assets.analysis.stored_results import experiment_results

    opened, dataset = open_dataset(workspace, dataset)
    results = experiment_results(opened, dataset, experiment)
    if other:
        return difference(results, experiment_results(opened, dataset, other))
    return trace_score(opened, dataset, results, metric, topic)


def audit_judge(
    pairs: Location, topics: Sequence[str] = (), settings: Overrides = None, workspace: Location | None = None
) -> Audit:
    """Measures the judge, beside plain cosine, on a file of labelled pairs."""
    from tls_assets.analysis.standalone_judge import Judging
    from tls_assets.metrics.audit import of_topics, read_pairs

    labelled = of_topics(read_pairs(Path(pairs)), topics, str(pairs))
    with Judging(settings, workspace) as judging:
        return judging.audit(labelled)


def train_judge(
    output: Location,
    pairs: Location | None = None,
    experiment: str | None = None,
    dataset: str | None = None,
    topics: Sequence[str] = (),
    settings: Overrides = None,
    workspace: Location | None = None,
) -> Audit:
    """Refits the matcher's head on a file of labelled pairs or an experiment's verdicts, and returns its audit."""
    from tls_assets.analysis.judge_training import stored_verdicts, train
    from tls_assets.errors import InputError
    from tls_assets.metrics.audit import of_topics, read_pairs

    if bool(pairs) == bool(experiment):
        raise InputError("give either a file of labelled pairs, or --verdicts EXPERIMENT")
    source = str(pairs or experiment)
    labelled = read_pairs(Path(pairs)) if pairs else stored_verdicts(*open_dataset(workspace, dataset), source)
    return train(of_topics(labelled, topics, source), source, Path(output), settings, workspace)


def export_labels(
    experiment: str, sheet: Location, dataset: str | None, *, every_pair: bool, workspace: Location | None = None
) -> int:
    """Writes a sheet of an experiment's pairs for a person to label, and returns the number of pairs."""
    from tls_assets.analysis.labels import export_sheet

    return export_sheet(*open_dataset(workspace, dataset), experiment, Path(sheet), every_pair=every_pair)


def import_labels(sheet: Location, labeller: str, *, workspace: Location | None = None) -> tuple[int, int]:
    """Stores a sheet's labels and rescores the experiments with those pairs. Returns the pairs labelled, and blank."""
    from tls_assets.analysis.labels import import_sheet
    from tls_assets.defs.launching import launch_all
    from tls_assets.pipeline.rescoring import relabelled

    opened = open_workspace(workspace)
    counts = import_sheet(opened, Path(sheet), labeller)
    launch_all(opened, relabelled(opened), dask=None, retry_fallbacks=False)
    return counts


def label_agreement(experiment: str, dataset: str | None, *, workspace: Location | None = None) -> list[Agreement]:
    """Compares each labeller's answers on an experiment's pairs with the judge's."""
    from tls_assets.analysis.labels import agreement

    return agreement(*open_dataset(workspace, dataset), experiment)


def collect_garbage(
    *, delete: bool, superseded: bool, calls: bool, workspace: Location | None = None
) -> dict[str, dict[Path, int]]:
    """Does what `tls gc` does, and returns the unneeded files by kind, each with its size."""
    from tls_assets.migration import migrate
    from tls_assets.warehouse.garbage import collect
    from tls_assets.warehouse.workspace import Workspace

    migrate(workspace)
    return collect(Workspace(workspace), delete=delete, superseded=superseded, calls=calls)


def read_timeline(path: Location) -> Timeline:
    """Reads a file that holds one timeline, as `{date: [sentence, ...]}`."""
    from tls_assets.corpus import timeline_files

    return timeline_files.read_timeline(Path(path))


def date_mentions(text: str, published: date | str, language: str = "en") -> list[DateMention]:
    """Finds the days, months and years that a text mentions, given the day on which it was published."""
    from tls_assets.text import dates

    return dates.date_mentions(text, published, language)


def open_workspace(workspace: Location | None, *, create: bool = False) -> Workspace:
    """Opens a workspace, after migrating it if need be, and checking which of its results are out of date."""
    from tls_assets.migration import migrate
    from tls_assets.pipeline.status import Checker
    from tls_assets.warehouse.damage import remind_of_damage
    from tls_assets.warehouse.datasets import Datasets
    from tls_assets.warehouse.workspace import Workspace

    migrate(workspace)
    opened = Workspace(workspace, create=create)
    Datasets(opened).complete_imports()
    Checker(opened).check_all()
    remind_of_damage(opened)
    return opened


def open_dataset(workspace: Location | None, dataset: str | None) -> tuple[Workspace, str]:
    """Opens a workspace for reading, and returns it with the name of this dataset, or else of its only one."""
    from tls_assets.warehouse.datasets import Datasets

    opened = open_workspace(workspace)
    return opened, Datasets(opened).choose(dataset)


def _listed(value: Any) -> list[Any]:
    """Turns one value into a list of one, and None into an empty list."""
    return [] if value is None else [value] if isinstance(value, str | os.PathLike) else list(value)
