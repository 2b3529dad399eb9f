"""From format 2 to format 3, in which an experiment's stored recipes say what is out of date."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tls_assets.errors import TlsError
from tls_assets.experiment.loading import Spec
from tls_assets.files import digest
from tls_assets.migration.calls import migrate_calls
from tls_assets.migration.chronologies import migrate_chronologies, migrate_steady
from tls_assets.migration.verdicts import migrate_verdicts
from tls_assets.pipeline.recipes import Recipes, StageRecipe, SystemTimeline
from tls_assets.pipeline.registry import Partition, Registry
from tls_assets.pipeline.status import publish
from tls_assets.stages import STAGES
from tls_assets.warehouse.damage import stored_files
from tls_assets.warehouse.ledger import Row, read_entry
from tls_assets.warehouse.results import Record, Results
from tls_assets.warehouse.workspace import Workspace

_OF_A_STAGE = ("version", "settings", "prompt", "model", "encoder")
_UNKNOWN = StageRecipe(
    recipe={"version": None, "settings": {}, "prompt": None, "model": None, "encoder": None}, reads=[]
)


def migrate(workspace: Workspace) -> None:
    """Rewrites the registry, and works out each experiment's recipes from the results that it last made."""
    root = workspace.root
    migrate_calls(root)
    migrate_chronologies(workspace)
    for path in stored_files(root, "experiments/*.json"):
        with suppress(ValueError, TypeError, KeyError):
            stored = json.loads(path.read_bytes())
            partition = Partition(Spec(**stored["recipe"]), stored["dataset"], stored["topics"])
            # Dagster lists it under this key, with its history.
            Registry(workspace).store(replace(partition, key=str(partition)))
    migrate_steady(workspace)
    entered: dict[tuple[str, str], list[Row]] = {}
    for path in (path for asset in STAGES for path in stored_files(root, f"ledger/{asset}/*.parquet")):
        if rows := read_entry(path):
            entered.setdefault((rows[0]["experiment"], rows[0]["dataset"]), []).extend(rows)
    for (name, dataset), rows in entered.items():
        _publish_recipes(workspace, name, dataset, rows)
    for folder in (root / "spares" / "premises", root / "premises"):
        shutil.rmtree(folder, ignore_errors=True)
    migrate_verdicts(workspace)


def _read(workspace: Workspace, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((workspace.root / name).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _publish_recipes(workspace: Workspace, name: str, dataset: str, rows: list[Row]) -> None:
    checked = _read(workspace, f"premises/{digest([name, dataset])}.json").get("checked") or {}
    partition = Partition(Spec(**checked.get("spec", {"name": name, "source": name})), dataset)
    partition = Registry(workspace).get(partition.id) or Registry(workspace).store(partition)
    if (workspace.root / "recipes" / f"{partition.id}.json").exists():
        return
    rows = sorted(rows, key=lambda row: row["recorded_at"])
    config, results = rows[-1]["config"], Results(workspace)
    settings = _read(workspace, f"configs/{config}.json").get("settings", {})
    keys = {row["key"]: row for row in rows if row["config"] == config and row["key"]}
    # The examples of another dataset are in no ledger of this experiment's.
    examples = [key for row in keys.values() if row["asset"] == "rankers" for key in row["inputs"][:1]]
    records = [record for key in [*examples, *keys] if (record := results.record(key, quiet=True))]
    stages = {"shipped" if _is_shipped(each) else each.asset: _stage(each) for each in records}
    if shipped := stages.pop("shipped", None):
        stages = {"examples": _UNKNOWN, "rankers": _UNKNOWN.model_copy(update={"reads": ["examples"]})} | stages
    system = [
        SystemTimeline(keys[each.key]["topic"], keys[each.key]["reference"], each.recipe["facts"]["files"])
        for each in records
        if "files" in each.recipe["facts"]
    ]
    settings_hash = checked.get("settings")
    with suppress(TlsError):
        settings_hash = settings_hash or digest(partition.spec.settings())
    recipes = Recipes(
        stages=stages,
        task=settings.get("task", {}),
        rankers={name: value for name, value in settings.get("rankers", {}).items() if name in ("source", "dataset")},
        shipped=shipped or _UNKNOWN,
        system=system or None,
        settings_hash=settings_hash,
        file_hashes=checked.get("files", {}),
    )
    publish(workspace, partition, recipes)


def _is_shipped(record: Record) -> bool:
    return record.asset == "rankers" and "weights" in record.recipe["settings"]


def _stage(record: Record) -> StageRecipe:
    """Takes a stage's recipe out of one of its results, leaving out what only that topic read."""
    recipe, reads = (
        {part: record.recipe[part] for part in _OF_A_STAGE},
        {*record.recipe["facts"], *record.recipe["inputs"]},
    )
    if reads & {"edits", "held"}:
        recipe["version"] = recipe["version"][0]
    reads -= {"edits", "held", "since", "cutoff"}
    return StageRecipe(recipe=recipe, reads=sorted(reads), max_fallback_rate=1 if recipe["model"] else None)
