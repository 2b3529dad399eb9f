"""Computes the averages, tests and correlations that the views show, and stores them in `statistics/`.

They are derived from stored scores alone. So a table that is lost or damaged is simply computed again, and the flag
`out of date`, which can come and go with no run, is added by the views.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from tls_assets.files import digest, write_whole
from tls_assets.metrics.averaging import TITLES, total
from tls_assets.metrics.caveats import TOO_LONG, ce_source, is_ranked, score_flags
from tls_assets.metrics.experiment_scores import ExperimentScores, ScoredTask, TaskId
from tls_assets.metrics.significance import ALPHA, spearman
from tls_assets.warehouse.results import Results, parquet_bytes
from tls_assets.warehouse.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = dict[str, object]

_VERSION = 2
"""Raise it when a table's columns or values change, so that workspaces compute them again."""
_SUBJECT = dict.fromkeys(("inputs", "experiment", "dataset"), pl.String())
_SCHEMAS = {
    "averages": pl.Schema(
        _SUBJECT
        | dict.fromkeys(("moment", "scores", "rouge_signature", "sa_signature", "ce_source"), pl.String())
        | dict.fromkeys(TITLES, pl.Float64())
        | {"tasks": pl.Int64(), "unknown_verdicts": pl.Int32(), "flags": pl.List(pl.String), "ranked": pl.Boolean()}
    ),
    "baseline_tests": pl.Schema(
        _SUBJECT | {"baseline": pl.String(), "metric": pl.String(), "difference": pl.Float64(), "p": pl.Float64()}
    ),
    "correlations": pl.Schema(
        _SUBJECT
        | {"property": pl.String(), "tasks": pl.Int64(), "spearman": pl.Float64(), "p": pl.Float64()}
        | {"significant": pl.Boolean()}
    ),
}
_SOURCES = ("ledger/imports", "ledger/snippets", "ledger/metrics", "results/metrics")
_BASELINES, _TESTED_METRICS = ("tran", "clust", "martschat"), ("ar1", "ar2", "date_f1")
_PROPERTIES = ("l", "k", "documents", "publication_dates", "compression_sentences", "compression_dates", "duration")
_FEWEST_TASKS = 5
"""With fewer tasks, even a perfect correlation of ranks arises by chance more than once in twenty."""


class _Counted(NamedTuple):
    """The tasks that count for an experiment at one moment of its history, or now if `moment` is None."""

    experiment: str
    dataset: str
    moment: str | None
    scores: str
    """A hash of the tasks' scores."""
    tasks: list[tuple[str, int, str, str, list[str]]]
    """Each one's topic and reference, the hashes of its scores and of its reference, and its flags."""


def seed(workspace: Workspace) -> None:
    """Writes empty tables unless sound ones are there, since a view can't be made over a file that is missing."""
    with workspace.lock("statistics"):
        if not _are_sound(workspace):
            _store(workspace, {name: pl.DataFrame(schema=schema) for name, schema in _SCHEMAS.items()}, "")


def refresh(workspace: Workspace, connection: "DuckDBPyConnection") -> None:
    """Brings the stored statistics up to date. Only the rows whose inputs have changed are computed."""
    if _stamp(workspace) == _sources_hash(workspace) + _tables_hash(workspace):
        return
    with workspace.lock("statistics"):
        sources, sound, tables = _sources_hash(workspace), _are_sound(workspace), {}
        for name, wanted in _Statistics(workspace, connection).wanted().items():
            stored = pl.read_parquet(_path(workspace, name), glob=False) if sound else _SCHEMAS[name].to_frame()
            kept = stored.filter(pl.col("inputs").is_in(list(wanted)))
            missing = sorted(wanted.keys() - set(kept["inputs"]))
            new = [row | {"inputs": inputs} for inputs in missing for row in wanted[inputs]()]
            tables[name] = pl.concat([kept, pl.DataFrame(new, schema=_SCHEMAS[name])])
        _store(workspace, tables, sources)


def _path(workspace: Workspace, table: str) -> Path:
    return workspace.root / "statistics" / f"{table}.parquet"


def _stamp(workspace: Workspace) -> str:
    """Returns the hash of what the tables were computed from, followed by the hash of the tables."""
    path = workspace.root / "statistics" / "stamp"
    return path.read_text(errors="replace") if path.exists() else ""


def _sources_hash(workspace: Workspace) -> str:
    # Stored files are never rewritten, so their names tell all.
    return digest([sorted(glob("*.parquet", root_dir=workspace.root / folder)) for folder in _SOURCES])  # noqa: PTH207


def _tables_hash(workspace: Workspace) -> str:
    paths = (_path(workspace, name) for name in _SCHEMAS)
    return digest([_VERSION, *(digest(path.read_bytes()) for path in paths if path.exists())])


def _are_sound(workspace: Workspace) -> bool:
    return _stamp(workspace).endswith(_tables_hash(workspace))


def _store(workspace: Workspace, tables: Mapping[str, pl.DataFrame], sources: str) -> None:
    for name, table in tables.items():
        write_whole(_path(workspace, name), parquet_bytes(table))
    write_whole(workspace.root / "statistics" / "stamp", (sources + _tables_hash(workspace)).encode())


class _Statistics:
    """Computes the rows of the stored tables from a workspace's scores."""

    def __init__(self, workspace: Workspace, connection: "DuckDBPyConnection") -> None:
        self._connection, self._results = connection, Results(workspace)
        self._read = cache(partial(self._results.read, "metrics"))
        self._task_properties = cache(self._query_task_properties)

    def wanted(self) -> dict[str, dict[str, Callable[[], Iterator[Row]]]]:
        """Maps each statistics table to the functions that compute its rows, each keyed by a hash of its inputs."""
        counted = [
            each._replace(tasks=whole)
            for each in map(_Counted._make, self._connection.execute("FROM _counted_tasks").fetchall())
            if (whole := [task for task in each.tasks if self._results.is_whole("metrics", task[2], quiet=True)])
        ]
        now = [each for each in counted if each.moment is None]
        baselines = [each for each in now if each.experiment in _BASELINES]
        pairs = [(a, b) for a in now for b in baselines if a.dataset == b.dataset and a != b]
        described = dict(self._connection.execute("FROM _task_statistics_inputs").fetchall()) if now else {}
        return {
            "averages": {digest(each): partial(self._averages, each) for each in counted},
            "baseline_tests": {digest(pair): partial(self._baseline_tests, *pair) for pair in pairs},
            "correlations": {
                digest([each, described[each.dataset]]): partial(self._correlations, each) for each in now
            },
        }

    def _scores(self, counted: _Counted) -> ExperimentScores:
        tasks: dict[TaskId, ScoredTask] = {
            (topic, reference): ScoredTask.of(self._read(content), reference_content, flags)
            for topic, reference, content, reference_content, flags in counted.tasks
        }
        return ExperimentScores(counted.experiment, tasks)

    def _averages(self, counted: _Counted) -> Iterator[Row]:
        scores = self._scores(counted)
        source = ce_source(scores.values)
        yield {
            **counted._asdict(),
            **scores.averages,
            "tasks": len(scores.tasks),
            "ce_source": source,
            "unknown_verdicts": total("unknown_verdicts", scores.values) if source else None,
            "rouge_signature": min(scores.signatures("ar1"), default=None),
            "sa_signature": min(scores.signatures("sa_score"), default=None),
            "flags": score_flags(scores.values),
            "ranked": is_ranked(scores.flags),
        }

    def _baseline_tests(self, counted: _Counted, baseline: _Counted) -> Iterator[Row]:
        ours, theirs = self._scores(counted), self._scores(baseline)
        if ours.signatures("ar1") != theirs.signatures("ar1") or TOO_LONG in ours.flags + theirs.flags:
            return
        for metric in _TESTED_METRICS:
            if found := ours.tested_against(theirs, metric):
                test = {"metric": metric, "difference": found.first - found.second, "p": found.p}
                yield {"experiment": ours.name, "dataset": counted.dataset, "baseline": theirs.name, **test}

    def _correlations(self, counted: _Counted) -> Iterator[Row]:
        tasks = self._scores(counted).tasks
        ar1 = pl.DataFrame(
            [(*task, scored.values["ar1"]) for task, scored in tasks.items()],
            {"topic": pl.String, "reference": pl.Int32, "ar1": pl.Float64},
            orient="row",
        )
        described = self._task_properties(counted.dataset).join(ar1, on=("topic", "reference"))
        for name in _PROPERTIES:
            if known := len(pairs := described.select(name, "ar1").drop_nulls()):
                rho, p = spearman(pairs[name].to_list(), pairs["ar1"].to_list())
                significant = p < ALPHA if p is not None and known >= _FEWEST_TASKS else None
                found = {"tasks": known, "spearman": rho, "p": p, "significant": significant}
                yield {"experiment": counted.experiment, "dataset": counted.dataset, "property": name, **found}

    def _query_task_properties(self, dataset: str) -> pl.DataFrame:
        sql = f"SELECT topic, reference, {', '.join(_PROPERTIES)} FROM task_statistics WHERE dataset = ?"
        return pl.DataFrame(self._connection.sql(sql, params=[dataset]).to_arrow_table())
