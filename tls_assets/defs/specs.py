"""What Dagster is told of each asset: its edges, columns and code version, all taken from its strategies."""

from collections.abc import Iterable
from typing import Any

from tls_assets.chronology import selecting
from tls_assets.defs.metadata import columns
from tls_assets.defs.partitions import PARTITIONS
from tls_assets.methods.built_in import BUILT_IN
from tls_assets.methods.strategy import Strategy
from tls_assets.pipeline.training import Examples, Trained
from tls_assets.scoring.strategies import SCORING_STAGES
from tls_assets.stages import SECTIONS, STAGES

_STRATEGIES: dict[str, list[type[Strategy]]] = {
    **{asset: list(BUILT_IN[section].values()) for asset, section in SECTIONS.items()},
    "examples": [Examples],
    "rankers": [Trained],
    **SCORING_STAGES,
}
_ASSET_OF = {
    "corpus": "corpus",
    "reference": "reference_timelines",
    **dict.fromkeys(("topic", "keywords", "window", "l", "k", "scored"), "tasks"),
    **{asset: asset for asset in STAGES},
}


def assets_of(needs: Iterable[str]) -> list[str]:
    """Lists the assets that hold these inputs of a strategy."""
    return sorted({_ASSET_OF[name] for name in needs if name in _ASSET_OF})


def code_version(asset: str) -> str:
    """Returns the versions of an asset's built-in strategies, as in "Hybrid 2, Top 1"."""
    return ", ".join(f"{kind.__name__} {kind.version}" for kind in _STRATEGIES[asset])


def stage(asset: str) -> dict[str, Any]:
    """Returns the arguments of `dagster.asset` for a stage. It depends on all that some strategy of it may read."""
    needs = [name for kind in _STRATEGIES[asset] for name in kind.needs]
    needs += selecting.NEEDS if asset == "timelines" else ()
    unit = ["experiment", "dataset", "topic", *(["reference"] if STAGES[asset].per_task else [])]
    return {
        "deps": assets_of(needs),
        "group_name": STAGES[asset].group,
        "kinds": {"duckdb"},
        "partitions_def": PARTITIONS,
        "code_version": code_version(asset),
        "metadata": {"dagster/column_schema": columns(STAGES[asset].schema, *unit), "dagster/table_name": asset},
    }
