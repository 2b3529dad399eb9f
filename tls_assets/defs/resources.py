"""The resource that gives every step of a Dagster run the same frozen experiment."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Self

import dagster as dg
from pydantic import Field, PrivateAttr

from tls_assets.defs.instance import adopt, workspace_of
from tls_assets.defs.partitions import own_key
from tls_assets.defs.stopping import interruption_cancels, stoppable
from tls_assets.errors import TlsError
from tls_assets.pipeline.registry import Registry
from tls_assets.pipeline.run import Run
from tls_assets.pipeline.watching import inputs
from tls_assets.warehouse.workspace import Workspace

INPUTS_TAG = "tls/inputs"
"""On a run: the settings, prompts, models and articles that it was for."""


@contextmanager
def logged(context: dg.AssetExecutionContext | dg.OpExecutionContext) -> Iterator[None]:
    """What the terminal is told goes into the run's log too."""

    class ToRunLog(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            context.log.log(max(record.levelno, logging.INFO), record.getMessage())

    logging.getLogger("tls_assets").addHandler(handler := ToRunLog())
    try:
        with interruption_cancels(context.instance, context.run.run_id):
            yield
    except TlsError as error:
        # Dagster's own event buries the cause in a traceback.
        context.log.error(str(error))
        raise
    finally:
        logging.getLogger("tls_assets").removeHandler(handler)


class Pipeline(dg.ConfigurableResource):
    topics: list[str] = Field(
        default=[],
        description="Only these topics. Empty is all that the experiment has been run on. "
        "To change a setting or a prompt, launch the job new_experiment.",
    )
    workspace: str = Field(default="", description="Empty is the workspace that the UI was started on.")
    dask: str = Field(default="", description="A Dask scheduler's address. Empty is $TLS_DASK, or else this process.")
    retry_fallbacks: bool = Field(default=False, description="Ask the model again about whatever fell back.")
    _run: Run | None = PrivateAttr(default=None)
    _reported: set[str] = PrivateAttr(default_factory=set)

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
                self._run, self._reported = None, set()

    @property
    def reported(self) -> set[str]:
        """The assets that this run has recorded a materialization of."""
        return self._reported

    def run(self, context: dg.AssetExecutionContext) -> Run:
        if self._run is None:
            workspace = Workspace(self.workspace) if self.workspace else workspace_of(context.instance)
            registry = Registry(workspace)
            partition = registry.resolve(own_key(workspace, context.partition_key))
            # Before anything can fail, so that the nightly schedule knows what to retry.
            if partition.key not in registry.all():
                registry.add(replace(partition, topics=self.topics or None))
            dask, run_id = self.dask or os.environ.get("TLS_DASK"), context.run.run_id
            self._run = Run(workspace, partition, self.topics, run_id, dask, retry_fallbacks=self.retry_fallbacks)
            context.instance.add_run_tags(context.run.run_id, {INPUTS_TAG: inputs(self._run.graph)})
        return self._run
