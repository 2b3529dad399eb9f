"""The part of a workspace's migration that needs Dagster. It runs once, when the instance is first opened."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import dagster as dg

from tls_assets.defs.partitions import NAME, partition_for
from tls_assets.errors import TlsError
from tls_assets.files import write_whole
from tls_assets.pipeline.registry import Registry
from tls_assets.warehouse.workspace import Workspace

_LAUNCHER = b"\nrun_launcher:\n  module: tls_assets.defs.stopping\n  class: Launcher\n"


def add_launcher(settings: Path) -> None:
    """Adds our launcher to a `dagster.yaml` of format 1, and leaves the rest as its owner wrote it."""
    if b"\nrun_launcher:" not in b"\n" + (theirs := settings.read_bytes()):
        write_whole(settings, theirs + _LAUNCHER)


def list_each_partition_once(workspace: Workspace, instance: dg.DagsterInstance) -> None:
    """Removes duplicate partition keys, so that each experiment is listed once."""
    registry, listed = Registry(workspace), instance.get_dynamic_partitions(NAME)
    for key in set(listed) - {partition.key for partition in registry.all()}:
        known = None
        with suppress(TlsError):
            known = registry.get(partition_for(workspace, key).id)
        if known and known.key not in listed:
            registry.store(replace(known, key=key))
        elif known or " on " in key:
            instance.delete_dynamic_partition(NAME, key)
