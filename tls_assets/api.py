"""The commands `import`, `run`, `sql` and `compare`, for Python. Each returns a Polars frame."""

import logging
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from tls_assets.corpus.readers.records import Reading
from tls_assets.experiment.overrides import Overrides, as_typed
from tls_assets.pipeline.freshness import up_to_date_flags
from tls_assets.pipeline.importing import Location, import_part
from tls_assets.pipeline.steady import set_steady
from tls_assets.warehouse.catalogue import frame
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

if TYPE_CHECKING:
    from tls_assets.pipeline.registry import Partition


def _listed(value: Any) -> list[Any]:
    """One value stands for a list of one."""
    return [] if value is None else [value] if isinstance(value, str | os.PathLike) else list(value)


def import_dataset(
    path: Location | None = None,
    name: str | None = None,
    *,
    add: bool = False,
    keywords: Location | Sequence[str] | None = None,
    keyword: str | Sequence[str] | None = None,
    query: str | None = None,
    topic: str | None = None,
    edits: Location | None = None,
    reference: Location | Sequence[Location] | None = None,
    workspace: Location | None = None,
    **reading: Any,
) -> pl.DataFrame:
    """Imports articles, a benchmark or references alone, and returns the dataset's rows of `tasks`.

    The options are those of `tls import`. `keywords` is its JSON file, or a list of words as `keyword` is.
    """
    is_file = isinstance(keywords, str | os.PathLike)
    words = [*_listed(keyword), *([] if is_file else _listed(keywords))]
    file = _listed(keywords)[0] if is_file else None
    report = import_part(
        workspace, path, name, add, file, words, topic, _listed(reference), Reading(**reading), query, edits
    )
    for line in report.note_lines():
        log.info(line)
    return frame(Workspace(workspace), "FROM tasks WHERE dataset = ? ORDER BY topic, reference", [report.name])


def run(
    experiment: Location,
    dataset: str | None = None,
    settings: Overrides | None = None,
    *,
    topics: str | Sequence[str] | None = None,
    name: str | None = None,
    steady: bool | None = None,
    retry_fallbacks: bool = False,
    dask: str | None = None,
    workspace: Location | None = None,
) -> pl.DataFrame:
    """Brings an experiment or a sweep up to date, and returns its rows of `leaderboard`."""
    from tls_assets.defs.launching import launch_all
    from tls_assets.pipeline.registry import partitions_of

    opened = Workspace(workspace)
    partitions = partitions_of(opened, os.fspath(experiment), dataset, _listed(topics), as_typed(settings), name)
    set_steady(opened, partitions, steady)
    launch_all(opened, partitions, _listed(topics), dask, retry_fallbacks)
    return leaderboard_rows(opened, partitions)


def leaderboard_rows(workspace: Workspace, partitions: Sequence["Partition"]) -> pl.DataFrame:
    where = [partitions[0].dataset, [partition.spec.name for partition in partitions]]
    return sql("FROM leaderboard WHERE dataset = ? AND list_contains(?, experiment)", where, workspace=workspace.root)


def sql(query: str, parameters: Sequence[Any] = (), *, workspace: Location | None = None) -> pl.DataFrame:
    """Answers a query. Each `?` in it stands for one of `parameters`."""
    return frame(up_to_date_flags(workspace), query, parameters)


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

    opened, names = up_to_date_flags(workspace), [name for each in experiments for name in _listed(each)]
    rows = comparisons(opened, Datasets(opened).choose(dataset), names, _listed(metrics), trials, seed, alpha)
    return pl.DataFrame(rows, infer_schema_length=None, schema_overrides={"flags": pl.String})
