"""Changes to an experiment's settings, as they come from `--set` or from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tls_assets.errors import InputError
from tls_assets.experiment.plugins import with_folder
from tls_assets.files import Location

Overrides = Sequence[str] | Mapping[str, Any] | None
"""Settings as `KEY=VALUE` texts, or as a dict."""
FlatSettings = dict[str, Any]
"""Settings under dotted names, such as `selection.n`."""


def overrides(
    settings: Overrides, model: str | None = None, base_url: str | None = None, batch: Location | None = None
) -> FlatSettings:
    """Reads settings in either form, and adds those that `--model`, `--base-url` and `--batch` stand for.

    Values stay text, which pydantic converts to each setting's own type. An empty one means unset.
    """
    if isinstance(settings, Mapping):
        settings = [f"{key}={spelled(value)}" for key, value in flatten(settings).items()]
    options = {"generator.model": model, "generator.base_url": base_url, "generator.batch": batch, "judge.batch": batch}
    found: FlatSettings = {key: str(value) for key, value in options.items() if value}
    for setting in [settings] if isinstance(settings, str) else settings or ():
        key, equals, value = setting.partition("=")
        if not equals or "." not in key:
            raise InputError(f"--set {setting}: expected SECTION.NAME=VALUE, such as selection.n=0.25")
        found[key.strip().lower()] = value.strip().strip("\"'") or None
    return found


def spelled(value: Any) -> str:
    """Writes a value as it would be typed, so that Python and the command give the same experiment."""
    if isinstance(value, type):
        return f"{value.__module__}:{value.__qualname__}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def flatten(document: Mapping[str, Any], prefix: str = "") -> FlatSettings:
    """Turns nested sections into dotted names."""
    flat: FlatSettings = {}
    for key, value in document.items():
        name = prefix + key.lower()
        flat |= flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def with_absolute_paths(settings: FlatSettings, folder: Path) -> FlatSettings:
    """Makes paths absolute, counting from `folder`, so that they hold when the sensor loads the experiment."""
    resolved = dict(settings)
    for key, value in settings.items():
        section = key.partition(".")[0]
        is_file = section == "prompts" or key.endswith((".path", ".batch")) or key == "judge.head"
        if key.endswith(".strategy") and isinstance(value, str):
            resolved[key] = with_folder(value, folder)
        elif isinstance(value, str) and (is_file or key.endswith((".model", ".encoder"))):
            path = folder / Path(value).expanduser()
            elsewhere = key.endswith(".model") and any(settings.get(f"{section}.{by}") for by in ("base_url", "batch"))
            if is_file or (not elsewhere and path.is_dir()):
                resolved[key] = str(path.resolve())
    return resolved
