"""Dagster's partitions. An experiment on a dataset is listed once, under a key like `datewise(task.dates=5)@demo`."""

import json
import re
from dataclasses import replace
from functools import cache

import dagster as dg

from tls_assets.errors import InputError, TlsError
from tls_assets.experiment.loading import Spec, presets, spec_with, specs
from tls_assets.files import write_json
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

NAME = "experiment_on_dataset"
PARTITIONS = dg.DynamicPartitionsDefinition(name=NAME)
PARTITION_TAG = "dagster/partition"
OFFERED = "dagster/offered.json"
"""The file that lists the keys which have been offered, so that one which a user deletes stays deleted."""

_KEY = re.compile(r"(?P<stem>[^(@]+)(?:\((?P<settings>\S*)\))?(?:@(?P<dataset>.+))?")


def key_of(partition: Partition) -> str:
    """Spells a partition's key, without the commas and square brackets that the UI refuses in one that is typed."""
    return f"{partition.spec.name.translate(str.maketrans('[],', '();'))}@{partition.dataset}"


def partition_for(workspace: Workspace, key: str) -> Partition:
    """Returns the partition that is listed under a key, or else the one that the key spells out."""
    known = Registry(workspace).all()
    if found := [each for each in known if each.key == key] or [each for each in known if key_of(each) == key]:
        return replace(found[0], key=key)
    if not (typed := _KEY.fullmatch(key)):
        raise InputError(f"partition {key!r} should read like 'datewise@demo' or 'fs-llm-tls(selection.n=0.25)@demo'")
    datasets = Datasets(workspace)
    names = {re.sub(r"[ ,\[\]]", "_", name): name for name in datasets.sources()} | {n: n for n in datasets.sources()}
    dataset = datasets.choose(names.get(typed["dataset"], typed["dataset"]))
    named = sorted(
        (each for each in known if each.spec.name == typed["stem"]), key=lambda each: each.dataset != dataset
    )
    base = named[0].spec if named else specs(typed["stem"])[0]
    spec = spec_with(base, [setting for setting in (typed["settings"] or "").split(";") if setting])
    refuse_chosen_key(workspace, spec)
    same = Registry(workspace).get(Partition(spec, dataset).id)
    return Partition(spec, dataset, same.topics if same else None, key)


def refuse_chosen_key(workspace: Workspace, spec: Spec) -> None:
    """Refuses an `api_key_env` that is set in the UI, unless a stored experiment has it with the same `base_url`."""

    def chosen(spec: Spec) -> set[tuple[str, str]]:
        settings = spec.settings()
        roles = (role for role in ("generator", "judge") if f"{role}.api_key_env" in settings)
        return {(settings[f"{role}.api_key_env"], settings.get(f"{role}.base_url", "")) for role in roles}

    wanted = chosen(spec)
    for partition in Registry(workspace).all() if wanted else ():
        try:
            wanted -= chosen(partition.spec)
        except TlsError:
            continue
    if wanted:
        raise InputError(
            "api_key_env can't be chosen in the UI. Start the UI with the key in TLS_API_KEY, "
            "or launch this experiment once with `tls run`"
        )


def register(workspace: Workspace, instance: dg.DagsterInstance, partition: Partition) -> Partition:
    """Stores a partition, and lists it under one key: its own, or the one that it had, or else a new one."""
    registry = Registry(workspace)
    with workspace.lock("dagster"):
        known, listed = registry.get(partition.id), set(instance.get_dynamic_partitions(NAME))
        key = partition.key or (known and known.spec == partition.spec and known.key) or key_of(partition)
        if key not in listed:
            instance.add_dynamic_partitions(NAME, [key])
        for other in listed & {key_of(partition), known and known.key} - {key}:
            instance.delete_dynamic_partition(NAME, other)
        return registry.add(replace(partition, key=key))


def watched(workspace: Workspace, instance: dg.DagsterInstance) -> list[Partition]:
    """Lists the partitions to keep up to date, after retiring those whose key has been deleted in the UI."""
    registry = Registry(workspace)
    with workspace.lock("dagster"):
        listed = set(instance.get_dynamic_partitions(NAME))
        for partition in registry.all():
            if partition.key and partition.key not in listed:
                registry.store(replace(partition, key=None))
        return [partition for partition in registry.all() if partition.key]


def offer_presets(workspace: Workspace, instance: dg.DagsterInstance) -> None:
    """Lists, once for each dataset, the presets that download nothing. None runs until someone launches it."""
    datasets, path, offers = Datasets(workspace), workspace.root / OFFERED, []
    for dataset in datasets.sources():
        has_references = any(topic.references for topic in datasets.topics(dataset).values())
        names = [name for name, is_oracle in _presets_without_model().items() if has_references or not is_oracle]
        offers += [Partition(Spec(name, name), dataset) for name in names]
    with workspace.lock("dagster"):
        try:
            offered = list(json.loads(path.read_bytes()))
        except (OSError, ValueError):
            offered = []
        if new := [
            key_of(each) for each in offers if key_of(each) not in offered and not Registry(workspace).get(each.id)
        ]:
            instance.add_dynamic_partitions(NAME, new)
            write_json(path, offered + new)


@cache
def _presets_without_model() -> dict[str, bool]:
    """Finds the presets that need no model, each with whether it needs a reference, as an oracle does."""
    found = {}
    for name in presets():
        strategies = Spec(name, name).load().strategies().values()
        if not any(strategy.prompt_file or strategy.encoder() for strategy in strategies):
            found[name] = any("reference" in strategy.reads() for strategy in strategies)
    return found
