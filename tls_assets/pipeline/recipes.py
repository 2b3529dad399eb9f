"""What keys are made from. A recipe is plain data, so keys can be checked without any model or user's code."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import BaseModel

from tls_assets.experiment.settings import RankerSettings, TaskSettings
from tls_assets.files import digest
from tls_assets.llm.types import Identity

Recipe = dict[str, Any]
"""All that a result depends on: `version`, `settings`, `prompt`, `model`, `encoder`, `facts` and `inputs`.

A result's key is the hash of its recipe.
"""

_KINDS = {
    "corpus": "articles",
    "topic": "keywords",
    "examples": "other topics",
    "files": "the system's files",
    **dict.fromkeys(("window", "l", "k", "scored", "days", "cutoff", "all_articles"), "task"),
    "chronology": "edits",
}


class StageRecipe(BaseModel):
    """One stage's part of a recipe, which is the same for every topic, and the names of the inputs that it reads."""

    recipe: Recipe
    reads: list[str]
    max_fallback_rate: float | None = None
    """None for a stage that asks no model."""


class SystemTimeline(NamedTuple):
    """A registered system's timeline for one task, as pairs of a day and its sentences."""

    topic: str
    reference: int | None
    entries: list[tuple[str, list[str]]]


class Recipes(BaseModel):
    """The parts of an experiment that keys are made from, with the hashes of the files that it was read from."""

    stages: dict[str, StageRecipe]
    task: TaskSettings
    rankers: RankerSettings
    shipped: StageRecipe | None = None
    """Stands in for `rankers` where a topic takes the shipped weights. None if a learner has none."""
    system: list[SystemTimeline] | None = None
    settings_hash: str | None = None
    file_hashes: dict[str, str] = {}

    @cached_property
    def config(self) -> str:
        """A hash that is equal for experiments that would compute the same, whatever their names."""
        shared = self.model_dump(mode="json", include={"task", "rankers", "system"})
        return digest([shared, {asset: stage.recipe for asset, stage in self.stages.items()}])


class Change(NamedTuple):
    """One reason why a result is not the one that would be computed now."""

    kind: str | None
    """What has changed, such as "articles" or "prompt". None where it only follows from an earlier stage's change."""
    words: str


def differences(old: Recipe, new: Recipe) -> Iterator[Change]:
    """Lists what differs between two recipes. In the new one, an input that is yet to be computed is None."""
    if old["settings"].get("strategy") != new["settings"].get("strategy"):
        yield Change("settings", f"strategy: {old['settings'].get('strategy')} -> {new['settings'].get('strategy')}")
        return
    for part in ("settings", "facts"):
        before, after = old[part], new[part]
        for name in (name for name in before | after if before.get(name) != after.get(name)):
            values = f"{before.get(name)} -> {after.get(name)}"
            kind = _KINDS.get(name, name) if part == "facts" else part
            yield Change(kind, f"{name}: {values}" if len(values) < 90 else f"{name} changed")
    for part in ("model", "encoder"):
        if old[part] != new[part]:
            was, now = (each[part] and Identity(**each[part]) for each in (old, new))
            yield Change(part, f"{part}: {was} -> {now}")
    if old["prompt"] != new["prompt"]:
        yield Change("prompt", "the prompt changed")
    if old["version"] != new["version"]:
        yield Change("code", "the stage's code changed")
    if new.get("retry", 0) > old.get("retry", 0):
        yield Change("fallbacks", "its fallbacks are asked about again")
    for name in old["inputs"] | new["inputs"]:
        was, now = old["inputs"].get(name, ""), new["inputs"].get(name, "")
        if was != now:
            is_imported = isinstance(now, str) or name == "examples"
            yield Change(_KINDS.get(name, name) if is_imported else None, f"{name} changed" if now else f"after {name}")
