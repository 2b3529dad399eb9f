"""Short names for experiments: `datewise[clusters.ranker=size]` becomes `datewise (ranker=size)`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from urllib.parse import urlsplit

from tls_assets.experiment.loading import split_name

_LONGEST = 64
_CONNECTION = ("base_url", "api_key_env", "concurrency", "timeout", "retries")


def short_names(names: Sequence[str]) -> dict[str, str]:
    """Maps each name to a short one. No two are the same, and every setting of the method itself is kept."""
    stems = {name: split_name(name)[0] for name in names}
    settings = {name: dict(each.partition("=")[::2] for each in split_name(name)[1]) for name in names}
    keys = sorted({key for own in settings.values() for key in own})
    short_keys = _unless_confused({key: _short_key(key) for key in keys})
    short_values = _unless_confused({value: _short_value(value) for own in settings.values() for value in own.values()})

    def spelled(name: str, shown: Sequence[str]) -> str:
        own = [f"{short_keys[key]}={short_values[settings[name][key]]}" for key in shown if key in settings[name]]
        return f"{stems[name]} ({', '.join(own)})" if own else stems[name]

    # A server or a judge doesn't change what a method writes, so it is shown only to tell two experiments apart.
    shown = [key for key in keys if not (key.endswith(_CONNECTION) or key.startswith("judge."))]
    for key in keys:
        shown = max(shown, sorted({*shown, key}), key=lambda own: len({spelled(name, own) for name in names}))
    short = {name: shortened(spelled(name, shown), _LONGEST) for name in sorted(names)}
    uses = Counter(short.values())
    return {name: each if uses[each] == 1 else f"{each} #{n}" for n, (name, each) in enumerate(short.items(), 1)}


def shortened(text: str, letters: int) -> str:
    """Cuts the middle out of a text that is longer than `letters`."""
    return text if len(text) <= letters else f"{text[: letters // 2]}…{text[1 - letters // 2 :]}"


def _unless_confused(short: Mapping[str, str]) -> dict[str, str]:
    """Keeps the long form of those texts whose short forms are the same."""
    uses = Counter(short.values())
    return {full: brief if uses[brief] == 1 else full for full, brief in short.items()}


def _short_key(key: str) -> str:
    section, _, name = key.partition(".")
    if name == "strategy":
        return section
    if section == "prompts":
        return f"{name} prompt"
    return ("judge " if section == "judge" else "") + ("server" if name == "base_url" else name)


def _short_value(value: str) -> str:
    """Names a server by its host, and a model or a file without its folder."""
    return urlsplit(value).netloc if value.startswith(("http://", "https://")) else PurePath(value).name or value
