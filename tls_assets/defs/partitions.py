"""Dagster's partitions: one for each experiment on a dataset."""

import re
from contextlib import suppress
from functools import cache

import dagster as dg

from tls_assets.errors import InputError
from tls_assets.experiment.loading import Spec, presets
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

NAME = "experiment_on_dataset"
PARTITIONS = dg.DynamicPartitionsDefinition(name=NAME)
PARTITION_TAG = "dagster/partition"

_TYPED = re.compile(r"(?P<stem>[^(@ ]+)(?:\((?P<settings>\S*)\))?(?:@(?P<dataset>\S+))?")


def own_key(workspace: Workspace, key: str) -> str:
    """The UI refuses to add a key with a space, comma or bracket, so there one is typed as `NAME(A=1;B=2)@DATASET`."""
    if " on " in key:
        return key
    if not (typed := _TYPED.fullmatch(key)):
        raise InputError(f"partition {key!r} should read like 'datewise@demo' or 'fs-llm-tls(selection.n=0.25)@demo'")
    datasets = Datasets(workspace)
    spaced = {re.sub(r"[ ,\[\]]", "_", name): name for name in datasets.sources()}
    dataset = (
        typed["dataset"] if typed["dataset"] in spaced.values() else spaced.get(typed["dataset"], typed["dataset"])
    )
    settings = ",".join(sorted(filter(None, (typed["settings"] or "").split(";"))))
    return f"{typed['stem']}{f'[{settings}]' if settings else ''} on {datasets.choose(dataset)}"


def listed_keys(workspace: Workspace, instance: dg.DagsterInstance) -> dict[str, list[str]]:
    """For each partition's own key, the keys that Dagster lists it under."""
    listed: dict[str, list[str]] = {}
    for key in instance.get_dynamic_partitions(NAME):
        with suppress(InputError):
            listed.setdefault(own_key(workspace, key), []).append(key)
    return listed


def ensure_listed(workspace: Workspace, instance: dg.DagsterInstance, partition: Partition) -> str:
    """Returns the key to launch it by."""
    with workspace.lock("dagster"):
        if keys := listed_keys(workspace, instance).get(partition.key):
            return keys[0]
        instance.add_dynamic_partitions(NAME, [partition.key])
    return partition.key


def register(workspace: Workspace, instance: dg.DagsterInstance, partition: Partition) -> str:
    Registry(workspace).add(partition)
    return ensure_listed(workspace, instance, partition)


@cache
def _presets_without_model() -> dict[str, bool]:
    """Each with whether it needs a reference, as an oracle does."""
    found = {}
    for name in presets():
        strategies = Spec(name, name).load().strategies().values()
        if not any(strategy.prompt_file or strategy.encoder() for strategy in strategies):
            found[name] = any("reference" in strategy.reads() for strategy in strategies)
    return found


def offer_presets(workspace: Workspace, instance: dg.DagsterInstance) -> None:
    """Lists, for each dataset, the presets that download nothing. None runs until someone launches it."""
    datasets, listed, keys = Datasets(workspace), listed_keys(workspace, instance), []
    for dataset in datasets.sources():
        has_references = any(topic.references for topic in datasets.topics(dataset).values())
        names = [name for name, is_oracle in _presets_without_model().items() if has_references or not is_oracle]
        keys += [key for name in names if (key := Partition(Spec(name, name), dataset).key) not in listed]
    if keys:
        with workspace.lock("dagster"):
            instance.add_dynamic_partitions(NAME, keys)
