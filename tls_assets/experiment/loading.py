"""Loads named experiments from a preset or a TOML file, with any `--set` overrides."""

import re
import tomllib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from tls_assets.errors import InputError, closest
from tls_assets.experiment.overrides import FlatSettings, Overrides, flatten, overrides, spelled, with_absolute_paths
from tls_assets.experiment.sections import SettingError, setting_error, strategy_of
from tls_assets.experiment.settings import Experiment
from tls_assets.files import Location
from tls_assets.stages import SECTIONS
from tls_assets.text.decoding import read_text

PRESETS = Path(__file__).with_name("presets")

_UNNAMED = re.compile(
    r"(generator|judge)\.(base_url|batch|api_key_env|concurrency|timeout|retries|max_calls|tensor_parallel_size)=.*"
    r"|judge\.(kind=matcher|(enabled|trace)=.*)"
)
"""The settings that are left out of a name: those that say how calls travel, and those that only turn the judge on."""


class _File(NamedTuple):
    """What an experiment's file holds."""

    settings: FlatSettings
    sweep: dict[str, list[Any]]
    variants: list[str]


@dataclass(frozen=True)
class Spec:
    """How to load an experiment again, so that an edit to its file or prompts is noticed."""

    name: str
    source: str
    overrides: FlatSettings = field(default_factory=dict)
    variant: str | None = None

    def exists(self) -> bool:
        """Says whether its preset or file is still there."""
        return self.source in presets() or (Path(self.source).is_absolute() and Path(self.source).exists())

    def settings(self) -> FlatSettings:
        """Reads its file again, and returns its settings with the overrides applied."""
        return _merge(_read(self.source, self.variant).settings, self.overrides)

    def load(self, swept: Container[str] = ()) -> Experiment:
        """Reads and checks the experiment. An error in one of the `swept` settings names the file, and not --set."""
        settings = self.settings()
        try:
            experiment = _experiment(settings)
        except SettingError as error:
            typed = error.key in self.overrides and error.key not in swept
            raise InputError(f"{'--set' if typed else self.source}: {error}") from None
        asks = any(strategy.prompt_file for strategy in experiment.strategies().values())
        judge, implied = experiment.judge.judging(experiment.generator), dict[str, Any]()
        if "judge.enabled" not in settings and (asks or settings.get("judge.kind") or settings.get("judge.head")):
            implied["enabled"] = True
        if judge.kind == "llm" and judge.max_calls is None:
            implied["max_calls"] = experiment.generator.max_calls
        if judge.kind == "llm" and judge.batch and "judge.model" not in settings:
            implied["model"] = experiment.generator.model
        return experiment.model_copy(update={"judge": judge.model_copy(update=implied)})


def _experiment(settings: FlatSettings) -> Experiment:
    nested: dict[str, Any] = {}
    for key, value in settings.items():
        section, _, name = key.partition(".")
        nested.setdefault(section, {})[name] = value
    if settings.get("prompts.judge") and not settings.get("judge.kind"):
        nested.setdefault("judge", {})["kind"] = "llm"
    chosen = {section: strategy_of(section, nested[section]) for section in SECTIONS.values() if section in nested}
    try:
        return Experiment.model_validate(nested | chosen)
    except ValidationError as error:
        raise setting_error(error, Experiment) from None


@cache
def presets() -> list[str]:
    """Lists the names of the built-in experiments."""
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def specs(experiment: Location, settings: Overrides = (), name: str | None = None) -> list[Spec]:
    """Returns the experiment that a preset or file holds, or one for each variant and point of its sweep."""
    source = _locate(str(experiment), Path.cwd())
    typed, path, file = overrides(settings), _path(source), _read(source)
    sweep = {key: values for key, values in file.sweep.items() if key not in typed}
    variants: Sequence[str | None] = file.variants or (None,)
    found = []
    for values, variant in product(product(*sweep.values()), variants):
        point = dict(zip(sweep, values, strict=True))
        stem = (name or path.stem) + (f"/{variant}" if variant else "")
        changes = with_absolute_paths(point, path.parent) | with_absolute_paths(typed, Path.cwd())
        found.append(Spec(_named(stem, {} if name else typed, point), source, changes, variant))
        found[-1].load(sweep)
    return found


def split_name(name: str) -> tuple[str, list[str]]:
    """Splits an experiment's name into its stem and the settings in its brackets."""
    parts = re.fullmatch(r"(.+?)\[(.*)\]", name)
    return (parts[1], re.split(r",(?=\s*\w+\.\w+=)", parts[2])) if parts else (name, [])


def _named(stem: str, typed: FlatSettings, swept: FlatSettings) -> str:
    """Names an experiment by its preset or file, and by the settings that tell it from others."""
    if not stem.strip() or not stem.isprintable():
        raise InputError(f"{stem!r} can't be an experiment's name")
    shown = swept | {key: value for key, value in typed.items() if not _UNNAMED.fullmatch(f"{key}={value}")}
    listed = (f"{key}={'None' if value is None else spelled(value)}" for key, value in sorted(shown.items()))
    return f"{stem}[{','.join(listed)}]" if shown else stem


def spec_with(base: Spec, settings: Overrides) -> Spec:
    """Returns an experiment that differs from another by these settings."""
    typed = overrides(settings)
    changes = base.overrides | with_absolute_paths(typed, Path.cwd())
    return replace(base, name=_named(base.name, typed, {}), overrides=changes)


def _locate(experiment: str, folder: Path) -> str:
    """Returns a preset's name, or else the absolute path of a file."""
    if experiment.lower() in presets():
        return experiment.lower()
    if (folder / experiment).is_file():
        return str((folder / experiment).resolve())
    if experiment.lower() == "cascade-extractive":
        raise InputError("the preset cascade-extractive was removed. Use editorial, which also needs no model")
    raise InputError(f"{experiment!r} is neither a file nor a preset. {closest(experiment, presets())}")


def _path(source: str) -> Path:
    return PRESETS / f"{source}.toml" if source in presets() else Path(source)


def _read(source: str, variant: str | None = None, within: tuple[str, ...] = ()) -> _File:
    """Reads a file's settings: the variant's, on top of the file's own, on top of those that either extends."""
    path = _path(source)
    if source in within:
        raise InputError(f"{path}: extends itself")
    try:
        document = {key.lower(): value for key, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply to be an experiment") from None
    variants, sweep = document.pop("variants", {}), flatten({"sweep": document.pop("sweep", {})})
    if not isinstance(variants, dict) or not all(isinstance(each, dict) for each in variants.values()):
        raise InputError(f"{path}: each variant should be a section, such as [variants.short]")
    if variant and variant not in variants:
        raise InputError(f"{path}: has no variant {variant!r}. {closest(variant, variants)}")
    for key, values in sweep.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"{path}: {key} should list the values to try")
    layers, settings = [flatten(document), flatten(variants.get(variant, {}))], {}
    if parents := [parent for layer in layers if (parent := layer.pop("extends", None))]:
        try:
            located = _locate(str(parents[-1]), path.parent)
        except InputError as error:
            raise InputError(f"{path}: extends: {error}") from None
        settings = _read(located, None, (*within, source)).settings
    for layer in layers:
        if stray := [key for key in layer if "." not in key]:
            advice = closest(stray[0], ["extends", *Experiment.model_fields])
            raise InputError(f"{path}: {stray[0]!r} is outside any section. {advice}")
        settings = _merge(settings, with_absolute_paths(layer, path.parent))
    return _File(settings, {key.removeprefix("sweep."): values for key, values in sweep.items()}, list(variants))


def _merge(base: FlatSettings, changes: FlatSettings) -> FlatSettings:
    """Lays changes over settings. A stage that changes its strategy drops the old one's settings."""
    replaced = tuple(
        key.removesuffix("strategy")
        for key, value in changes.items()
        if key.endswith(".strategy") and base.get(key) != value
    )
    return {key: value for key, value in base.items() if not key.startswith(replaced)} | changes
