"""The code location that `tls ui` serves."""

from collections import defaultdict
from contextlib import suppress

import dagster as dg

from tls_assets.defs.automation import nightly, on_change
from tls_assets.defs.jobs import ASSETS, graph
from tls_assets.defs.new_experiment import new_experiment
from tls_assets.defs.specs import assets_of
from tls_assets.errors import TlsError
from tls_assets.pipeline.registry import Registry
from tls_assets.privacy import silence_usage_reports
from tls_assets.warehouse.workspace import Workspace


def with_users_edges() -> dg.Definitions:
    """Returns the graph with the edges of the workspace's experiments, whose own strategies may read more than ours."""
    reads = defaultdict[str, set[str]](set)
    with suppress(TlsError):
        for partition in Registry(Workspace()).all():
            # What is wrong with an experiment is said when it is run.
            with suppress(TlsError, OSError):
                for asset, strategy in partition.spec.load().strategies().items():
                    reads[asset].update(assets_of(strategy.reads()))

    def with_edges(spec: dg.AssetSpec) -> dg.AssetSpec:
        new = reads[spec.key.path[0]] - {dep.asset_key.path[0] for dep in spec.deps}
        return spec.merge_attributes(deps=sorted(new)) if new else spec

    return graph(dg.map_asset_specs(with_edges, ASSETS))


silence_usage_reports()

defs = dg.Definitions.merge(
    with_users_edges(), dg.Definitions(jobs=[new_experiment], sensors=[on_change], schedules=[nightly])
)
