"""Finds the experiments whose scores new labels change, and which can be scored again at no cost."""

import logging

from tls_assets.errors import TlsError
from tls_assets.llm.identity import Identities
from tls_assets.output import printable
from tls_assets.pipeline.planner import plan
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.pipeline.status import Checker
from tls_assets.stages import SECTIONS
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


def relabelled(workspace: Workspace) -> list[Partition]:
    """Lists the labelled experiments that only need new scores, and warns of those that need more."""
    labelled = query(workspace, "SELECT DISTINCT experiment, dataset FROM verdicts JOIN labels USING (pair)")[1]
    checker, found = Checker(workspace), []
    for partition in Registry(workspace).all():
        if (partition.spec.name, partition.dataset) not in labelled or not checker.check(partition).reasons:
            continue
        try:
            planned = plan(workspace, partition, Identities(workspace.models))
        except TlsError as error:
            obstacle = str(error)
        else:
            method_changes = any(planned[asset].stale for asset in ("corpus", *SECTIONS))
            if not method_changes and not any(each.model_calls for each in planned.values()):
                found.append(partition)
                continue
            obstacle = "it has other work to do too"
        log.warning(printable(f"{partition} is out of date until you run it again, since {obstacle}"))
    return found
