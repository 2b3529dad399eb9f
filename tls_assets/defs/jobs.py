"""The job `timeline`, which runs every asset and check for one partition."""

from collections.abc import Sequence

import dagster as dg

from tls_assets.defs import assets, checks
from tls_assets.defs.resources import Pipeline

# One process for all steps: they share the resolved experiment and a loaded model, and each starts in milliseconds.
TIMELINE_JOB = dg.define_asset_job(
    "timeline",
    executor_def=dg.in_process_executor,
    description="Brings an experiment on a dataset up to date. Choose Materialize all, and then a partition: those "
    "listed at first need no model. To add one, type it like `datewise(task.dates=5)@demo`. `fs-llm-tls`, `llm-tls` "
    "and `cascade` download a 5 GB model on first use. For a prompt, a server or a sweep, launch `new_experiment`.",
)

ASSETS = [each for each in dg.load_assets_from_modules([assets]) if isinstance(each, dg.AssetsDefinition)]


def graph(own_assets: Sequence[dg.AssetsDefinition] = ASSETS) -> dg.Definitions:
    """Returns the definitions that the job needs: the assets, their checks and their resource."""
    return dg.Definitions(
        assets=own_assets,
        asset_checks=dg.load_asset_checks_from_modules([checks]),
        jobs=[TIMELINE_JOB],
        resources={"pipeline": Pipeline()},
        executor=dg.in_process_executor,
    )
