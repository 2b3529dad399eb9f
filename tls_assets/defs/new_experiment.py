"""The job `new_experiment`: the UI's way to launch with settings, which make another experiment and partition."""

import logging
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

import dagster as dg
from pydantic import Field

from tls_assets.defs.launching import enqueue, launch
from tls_assets.defs.partitions import NAME, refuse_chosen_key, register
from tls_assets.defs.resources import logged
from tls_assets.defs.stopping import stoppable
from tls_assets.errors import InputError
from tls_assets.files import digest, write_whole
from tls_assets.llm.identity import Identities
from tls_assets.pipeline.planner import duration, plan
from tls_assets.pipeline.registry import Partition, Registry, partitions_of
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


class Launch(dg.Config):
    """The Launchpad's form, which takes what `tls run` takes."""

    experiment: str = Field(
        default="editorial",
        description="A preset, or the path of a TOML file. The default needs no model. fs-llm-tls, llm-tls and cascade "
        "download a 5 GB model on first use, unless the settings name a server in generator.base_url.",
    )
    dataset: str = Field(default="", description="Needed when the workspace has more than one.")
    settings: list[str] = Field(
        default=[], description="Each as KEY=VALUE, such as task.dates=5, or selection.n=0.25 for fs-llm-tls."
    )
    prompts: dict[str, str] = Field(
        default={},
        description="The text of a prompt, under snippets, clusters, milestones, selection or judge. "
        "For one in a file, use the setting prompts.NAME=PATH.",
    )
    topics: list[str] = Field(default=[], description="Only these topics.")
    name: str = Field(
        default="", description="The experiment's name. Default: the preset's or file's, with its settings."
    )
    action: Literal["run", "plan", "add", "retire"] = Field(
        default="run",
        description="plan logs what `tls plan` says. add only makes the partitions, for a backfill. "
        "retire ends the re-evaluation of the experiment that `name`, or else `experiment`, names.",
    )


@dg.op(description="Queues a run of `timeline` for each experiment, or plans, adds or retires it.")
def experiment(context: dg.OpExecutionContext, config: Launch) -> None:
    workspace, instance, links = Workspace(), context.instance, {}
    with stoppable(instance, context.run.run_id), logged(context):
        if config.action == "retire":
            return _retire(workspace, instance, config)
        for partition in _partitions(workspace, config):
            if config.action == "plan":
                _log_plan(workspace, partition)
            elif config.action == "add":
                log.info(f"Added the partition {register(workspace, instance, partition).key}")
            elif context.run.remote_job_origin:
                run_id = enqueue(workspace, instance, partition, context.run)
                links[str(partition)] = dg.MetadataValue.dagster_run(run_id)
                log.info(f"Queued {partition} as run {run_id[:8]}. Follow it, or terminate it, there.")
            else:
                # Executed from a script, where there may be no daemon to serve the queue.
                launch(workspace, instance, partition)
    context.add_output_metadata(links)


@dg.job(
    executor_def=dg.in_process_executor,
    description="Runs, plans, adds or retires an experiment or a sweep, with your own settings and prompts.",
)
def new_experiment() -> None:
    experiment()


def _partitions(workspace: Workspace, config: Launch) -> list[Partition]:
    """Returns the partitions that the form asks for, and refuses all if one may not be launched from here."""
    prompts = [f"prompts.{name}={_prompt_file(workspace, text)}" for name, text in config.prompts.items()]
    settings, name = [*config.settings, *prompts], config.name or None
    found = partitions_of(workspace, config.experiment, config.dataset or None, config.topics, settings, name)
    for partition in found:
        refuse_chosen_key(workspace, partition.spec)
        if (known := Registry(workspace).get(partition.id)) and known.spec != partition.spec:
            if config.action == "add":
                raise InputError(
                    f"{partition} exists, with other settings. Choose another name, or run it to replace it"
                )
            if config.action == "run":
                log.warning(f"{partition} had other settings, which these replace. Its scores stay in the history.")
    return found


def _prompt_file(workspace: Workspace, text: str) -> Path:
    """Saves a prompt, since an experiment is loaded again for each run. A file that has been edited is left alone."""
    paths = (workspace.root / "prompts" / f"{digest(text)[:8]}{f'-{n}' if n > 1 else ''}.txt" for n in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == text.encode())
    write_whole(path, text.encode(), replace=False)
    return path


def _log_plan(workspace: Workspace, partition: Partition) -> None:
    for asset, planned in plan(workspace, partition, Identities(workspace.models)).items():
        cost = f"{planned.computed} to compute, {planned.model_calls} model calls, {duration(planned.seconds)}"
        log.info(f"{partition}: {asset}: {cost} ({'; '.join(planned.reasons) or 'up to date'})")


def _retire(workspace: Workspace, instance: dg.DagsterInstance, config: Launch) -> None:
    name, registry = config.name or config.experiment, Registry(workspace)
    named = [each for each in registry.all() if each.spec.name == name and config.dataset in ("", each.dataset)]
    if not named:
        raise InputError(f"no experiment is named {name!r}")
    for partition in named:
        registry.store(replace(partition, key=None))
        instance.delete_dynamic_partition(NAME, str(partition.key))
        log.info(f"Retired {partition}. Its results stay, and running it again brings it back.")
