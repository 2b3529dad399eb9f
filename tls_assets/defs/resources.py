"""The resource that gives every step of a Dagster run the same `Run`."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import dagster as dg
from pydantic import Field, PrivateAttr

from tls_assets.defs.instance import adopt
from tls_assets.defs.partitions import partition_for, register
from tls_assets.defs.stopping import interruption_cancels, stoppable
from tls_assets.errors import InputError, TlsError
from tls_assets.llm.budget import OverBudget
from tls_assets.pipeline.registry import partition_of
from tls_assets.pipeline.run import Run
from tls_assets.warehouse.workspace import Workspace

INPUTS_TAG = "tls/inputs"
"""On a run: the hash of the settings, prompts, models and articles that it was for."""
WAITING_TAG = "tls/waiting"
"""On an automatic run that stopped at its budget: what going on would cost."""
SHARERS_TAG = "tls/sharers"
"""On an automatic run: how many runs of its tick ask remote servers, and so share the budget."""
HOW_TO_GO_ON = "To go on, materialize it or run it with `tls run`. TLS_AUTOMATIC_CALLS sets the budget"

OPEN_BATCHES: dict[Path, Any] = {}
"""The batch folders of one command, so that the runs of a sweep gather their requests in one file."""


def automatic_calls() -> int:
    """Returns the most calls to remote servers that the runs of one tick of the sensor or the schedule may make."""
    if not (typed := os.environ.get("TLS_AUTOMATIC_CALLS", "50").strip()).isdecimal():
        raise InputError(f"TLS_AUTOMATIC_CALLS should be a whole number, not {typed!r}")
    return int(typed)


@contextmanager
def logged(context: dg.AssetExecutionContext | dg.AssetCheckExecutionContext | dg.OpExecutionContext) -> Iterator[None]:
    """Copies our messages into Dagster's run log, and turns a `TlsError` into a `dagster.Failure` with its message."""

    class ToRunLog(logging.Handler):
        def handle(self, record: logging.LogRecord) -> bool:
            # In place of `emit`, so that no lock of ours is held while Dagster takes those of `logging`.
            context.log.log(max(record.levelno, logging.INFO), record.getMessage())
            return True

    logging.getLogger("tls_assets").addHandler(handler := ToRunLog())
    try:
        with interruption_cancels(context.instance, context.run.run_id):
            yield
    except TlsError as error:
        context.log.error(str(error))
        raise dg.Failure(str(error)) from None
    finally:
        logging.getLogger("tls_assets").removeHandler(handler)


class Pipeline(dg.ConfigurableResource):
    """The options of a run of `timeline`. Its first step opens the `Run` that all steps share."""

    topics: list[str] = Field(
        default=[],
        description="Only these topics. Empty is all that the experiment has been run on. "
        "To change a setting or a prompt, launch the job new_experiment.",
    )
    workspace: str = Field(default="", description="Empty is the workspace that the UI was started on.")
    dask: str = Field(default="", description="A Dask scheduler's address. Empty is $TLS_DASK, or else this process.")
    retry_fallbacks: bool = Field(default=False, description="Ask the model again about whatever fell back.")
    _workspace: Workspace | None = PrivateAttr(default=None)
    _run: Run | None = PrivateAttr(default=None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        assert context.instance and context.run
        adopt(context.instance, context.instance.get_run_by_id(context.run.run_id) or context.run)
        with stoppable(context.instance, context.run.run_id):
            try:
                yield self
            finally:
                if self._run:
                    self._run.close()
                self._run = self._workspace = None

    def open_workspace(self, instance: dg.DagsterInstance) -> Workspace:
        """Opens the configured workspace, or else the one that the instance lies in, or else the default one."""
        if not self._workspace:
            around = Path(instance.root_directory).resolve().parent
            self._workspace = Workspace(self.workspace or (around if (around / "workspace.json").exists() else None))
        return self._workspace

    @contextmanager
    def running(self, context: dg.AssetExecutionContext) -> Iterator[Run]:
        """Yields the `Run` that all steps share, starting it on first use. One over its budget is marked waiting."""
        with logged(context):
            self._run = self._run or self._start(context)
            try:
                yield self._run
            except OverBudget as error:
                cost = f"It would take {self._run.expected}"
                context.instance.add_run_tags(context.run.run_id, {WAITING_TAG: cost})
                raise TlsError(f"{error}, since nobody launched it. {cost}. {HOW_TO_GO_ON}") from None

    def _start(self, context: dg.AssetExecutionContext) -> Run:
        workspace, tags, run_id = self.open_workspace(context.instance), context.run.tags, context.run.run_id
        partition = partition_for(workspace, context.partition_key)
        topics = partition_of(workspace, partition.spec, partition.dataset, self.topics).topics
        partition.spec.load()
        # Stored before the run can fail, so that the nightly schedule knows what to retry.
        partition = register(workspace, context.instance, replace(partition, topics=topics or partition.topics))
        is_automatic = not context.run.parent_run_id and tags.keys() & {"dagster/sensor_name", "dagster/schedule_name"}
        run = Run(
            workspace,
            partition,
            self.topics,
            run_id,
            self.dask or os.environ.get("TLS_DASK"),
            retry_fallbacks=self.retry_fallbacks,
            remote_budget=automatic_calls() // int(tags.get(SHARERS_TAG, 1)) if is_automatic else None,
        )
        run.runtime.batches = run.runtime.batches if context.run.remote_job_origin else OPEN_BATCHES
        # A run that is re-executed inherits the tags of the one that waited.
        inherited = {WAITING_TAG: ""} if WAITING_TAG in tags else {}
        context.instance.add_run_tags(run_id, {INPUTS_TAG: run.status.inputs} | inherited)
        return run
