"""From a preset or a TOML file, and `--set` overrides, to named experiments."""

import re
import tomllib
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from tls_assets.corpus.decoding import read_text
from tls_assets.errors import InputError, closest
from tls_assets.experiment.overrides import FlatSettings, Overrides, flatten, overrides, spelled, with_absolute_paths
from tls_assets.experiment.sections import SettingError, setting_error, strategy_of
from tls_assets.experiment.settings import Experiment
from tls_assets.files import Location
from tls_assets.stages import SECTIONS

PRESETS = Path(__file__).with_name("presets")


class _File(NamedTuple):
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

    def settings(self) -> FlatSettings:
        return _merge(_read(self.source, self.variant).settings, self.overrides)

    def load(self, swept: Container[str] = ()) -> Experiment:
        """`swept` are the overrides that come from the file, which an error in one of them must name."""
        settings = self.settings()
        try:
            experiment = _experiment(settings)
        except SettingError as error:
            typed = error.key in self.overrides and error.key not in swept
            raise InputError(f"{'--set' if typed else self.source}: {error}") from None
        asks = any(strategy.prompt_file for strategy in experiment.strategies().values())
        implied: dict[str, Any] = {}
        if "judge.enabled" not in settings and (asks or settings.get("judge.kind") or settings.get("judge.head")):
            implied["enabled"] = True
        if experiment.judge.kind == "llm" and experiment.judge.max_calls is None:
            implied["max_calls"] = experiment.generator.max_calls
        return experiment.model_copy(update={"judge": experiment.judge.model_copy(update=implied)})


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


def presets() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def specs(experiment: Location, settings: Overrides = (), name: str | None = None) -> list[Spec]:
    """One experiment, or one for each of a file's variants at each point of its sweep. All are checked here."""
    source = _locate(str(experiment), Path.cwd())
    typed, path, file = overrides(settings), _path(source), _read(source)
    sweep = {key: values for key, values in file.sweep.items() if key not in typed}
    variants: Sequence[str | None] = file.variants or (None,)
    found = []
    for values, variant in product(product(*sweep.values()), variants):
        point = dict(zip(sweep, values, strict=True))
        stem = (name or path.stem) + (f"/{variant}" if variant else "")
        changes = with_absolute_paths(point, path.parent) | with_absolute_paths(typed, Path.cwd())
        found.append(Spec(_named(stem, point if name else point | typed), source, changes, variant))
        found[-1].load(sweep)
    return found


def split_name(name: str) -> tuple[str, list[str]]:
    """The preset, file or given name that an experiment's name starts with, and the settings in its brackets."""
    parts = re.fullmatch(r"(.+?)\[(.*)\]", name)
    return (parts[1], re.split(r",(?=\s*\w+\.\w+=)", parts[2])) if parts else (name, [])


def spec_named(name: str, known: Sequence[Spec]) -> Spec:
    """The experiment that a name such as `fs-llm-tls[selection.n=0.25]` spells out, on a preset or a known one."""
    stem, settings = split_name(name)
    base = next((spec for spec in known if spec.name == stem), None) or Spec(stem, _locate(stem, Path.cwd()))
    return replace(base, name=name, overrides=base.overrides | with_absolute_paths(overrides(settings), Path.cwd()))


def _named(stem: str, changes: FlatSettings) -> str:
    if not stem.strip() or not stem.isprintable():
        raise InputError(f"{stem!r} can't be an experiment's name")
    typed = (f"{key}={'None' if value is None else spelled(value)}" for key, value in sorted(changes.items()))
    return f"{stem}[{','.join(typed)}]" if changes else stem


def _locate(experiment: str, folder: Path) -> str:
    """A preset's name, or a file's absolute path."""
    if experiment.lower() in presets():
        return experiment.lower()
    if (folder / experiment).is_file():
        return str((folder / experiment).resolve())
    raise InputError(f"{experiment!r} is neither a file nor a preset. {closest(experiment, presets())}")


def _path(source: str) -> Path:
    return PRESETS / f"{source}.toml" if source in presets() else Path(source)


def _read(source: str, variant: str | None = None, within: tuple[str, ...] = ()) -> _File:
    """The settings are the variant's, on top of the file's, on top of those that either extends."""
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
    """A stage that changes its strategy drops the old one's settings, which the new one wouldn't know."""
    replaced = tuple(
        key.removesuffix("strategy")
        for key, value in changes.items()
        if key.endswith(".strategy") and base.get(key) != value
    )
    return {key: value for key, value in base.items() if not key.startswith(replaced)} | changes
