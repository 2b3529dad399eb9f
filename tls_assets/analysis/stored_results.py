"""Finds an experiment's stored results: each score or timeline, with exactly the tables that it was computed from."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from tls_assets.errors import InputError, closest
from tls_assets.experiment.settings import TaskSettings
from tls_assets.methods.tables import Row
from tls_assets.metrics.averaging import TaskScores
from tls_assets.metrics.experiment_scores import TaskId
from tls_assets.timeline import Span
from tls_assets.warehouse.catalogue import query, records
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

_OWN = "experiment = $1 AND dataset = $2"
_COLUMNS = "topic, reference, config, imported, behind, flags, outdated_by"
_RUNS = f"""SELECT run_id, max(recorded_at) AS recorded_at, any_value(config) AS config,
                bool_or(asset = 'timelines') AS made_timelines
            FROM _all_ledger_rows WHERE {_OWN} AND key IS NOT NULL GROUP BY run_id ORDER BY recorded_at"""
_NOW = f"""SELECT {_COLUMNS}, true AS scored FROM _scored WHERE {_OWN} AND key IS NOT NULL
           UNION ALL SELECT {_COLUMNS}, false FROM _flagged('timelines')
           WHERE {_OWN} AND is_current AND key IS NOT NULL"""
_THEN = f"""(SELECT {_COLUMNS}, true AS scored FROM _scored_history WHERE {_OWN} AND recorded_at <= $3
             QUALIFY moment = max(moment) OVER ())
            UNION ALL
            (SELECT {_COLUMNS}, false FROM _flagged('timelines') WHERE {_OWN} AND recorded_at <= $3
             QUALIFY entry = max(entry) OVER (PARTITION BY topic) AND key IS NOT NULL)"""


@dataclass(frozen=True)
class TaskResults(Mapping[str, pl.DataFrame]):
    """One task's tables by asset, with `corpus` and `reference`, as they were when its last result was computed."""

    config: str
    imported: str
    stored_keys: dict[str, str]
    contents: dict[str, str]
    flags: list[str]
    outdated_by: list[str]
    """The kinds of premise that no longer hold, such as `reference`."""
    results: Results
    days: Span
    """The first and last day that the experiment lets an entry have."""

    @property
    def scores(self) -> TaskScores:
        """The value of each metric."""
        return dict(self["metrics"].select("metric", "value").iter_rows())

    def record(self, asset: str) -> Record | None:
        """Returns the record of how an asset's table was computed, if the task has one."""
        return self.results.record(self.stored_keys[asset]) if asset in self.stored_keys else None

    def __getitem__(self, asset: str) -> pl.DataFrame:
        return self.results.read("references" if asset == "reference" else asset, self.contents[asset])

    def __contains__(self, asset: object) -> bool:
        return asset in self.contents

    def __iter__(self) -> Iterator[str]:
        return iter(self.contents)

    def __len__(self) -> int:
        return len(self.contents)


@dataclass(frozen=True)
class ExperimentResults:
    """An experiment's results on a dataset: now, or as a run left it."""

    experiment: str
    run_id: str
    runs: list[Row]
    """The runs that changed something, oldest first."""
    tasks: dict[TaskId, TaskResults]

    @property
    def label(self) -> str:
        """The experiment and the run, as messages name them."""
        return f"{self.experiment} at run {self.run_id[:8]}"

    def scored(self) -> dict[TaskId, TaskResults]:
        """Returns the tasks that have scores."""
        return {task: tables for task, tables in self.tasks.items() if "metrics" in tables}


def experiments(workspace: Workspace, dataset: str) -> list[str]:
    """Lists the experiments that have been run on a dataset."""
    sql = "SELECT DISTINCT experiment FROM _all_ledger_rows WHERE dataset = ? ORDER BY ALL"
    return [name for (name,) in query(workspace, sql, [dataset])[1]]


def experiment_results(
    workspace: Workspace,
    dataset: str,
    name: str,
    results: Results | None = None,
    *,
    as_scored: bool = True,
) -> ExperimentResults:
    """Finds an experiment's results: now, or for `NAME@RUN` as a run left them. RUN is "previous" or an id's start.

    With `as_scored` a topic is shown as it was scored, even if a later run got only as far as its timeline.
    """
    runs, run = records(workspace, _RUNS, [name, dataset]), ""
    if not runs and "@" in name:
        name, _, run = name.rpartition("@")
        runs = records(workspace, _RUNS, [name, dataset])
    if not runs:
        raise InputError(f"{name!r} has not been run on {dataset}. {closest(name, experiments(workspace, dataset))}")
    matching = runs[-2:-1] if run == "previous" else [each for each in runs if each["run_id"].startswith(run)]
    if run and len(matching) != 1:
        listed = ", ".join(each["run_id"][:8] for each in runs)
        raise InputError(f"{run!r} is not one of the runs that changed {name}: {listed}")
    until = [matching[0]["recorded_at"]] if run else []
    rows = records(workspace, _THEN if run else _NOW, [name, dataset, *until])
    rows = [row for row in rows if as_scored or not row["scored"]]
    scored, results = {row["topic"] for row in rows if row["scored"]}, results or Results(workspace)
    tasks = {
        (row["topic"], row["reference"]): _task_results(workspace, row, results)
        for row in sorted(rows, key=lambda row: (row["topic"], row["reference"] or 0))
        if row["scored"] or row["topic"] not in scored
    }
    return ExperimentResults(name, matching[-1]["run_id"], runs, tasks)


def _task_results(workspace: Workspace, row: Row, results: Results) -> TaskResults:
    keys = {each["asset"]: each["key"] for each in row["behind"] if each["key"]}
    contents = {each["asset"]: each["content"] for each in row["behind"]}
    config = json.loads((workspace.root / "configs" / f"{row['config']}.json").read_bytes())
    days = TaskSettings(**config["settings"]["task"]).days
    return TaskResults(row["config"], row["imported"], keys, contents, row["flags"], row["outdated_by"], results, days)
