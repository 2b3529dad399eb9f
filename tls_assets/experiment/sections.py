"""Makes the strategy, built in or a user's own, that a stage's section in an experiment describes."""

from typing import Any

from pydantic import ValidationError

from tls_assets.errors import InputError, closest
from tls_assets.experiment import plugins
from tls_assets.methods.built_in import BUILT_IN
from tls_assets.methods.strategy import Strategy
from tls_assets.stages import SECTIONS

_OF_TOPIC = ["corpus", "topic", "keywords"]
_OF_TASK = ["window", "l", "k", "scored", "reference", "rankers"]


class SettingError(InputError):
    """A mistake in one setting, which `key` names."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(f"{key}: {cause}" if key else cause)
        self.key = key


def strategy_class(section: str, name: str) -> type[Strategy]:
    """Finds a strategy by its built-in name, its entry point or its `module:Class`."""
    if name in BUILT_IN[section]:
        return BUILT_IN[section][name]
    try:
        if ":" not in name and name not in (installed := plugins.installed()):
            advice = closest(name, [*BUILT_IN[section], *installed])
            raise InputError(f"no such strategy as {name!r}. {advice}")
        return plugins.load(name if ":" in name else installed[name])
    except InputError as error:
        raise SettingError(f"{section}.strategy", str(error)) from None


def strategy_of(section: str, settings: dict[str, Any]) -> Strategy:
    """Makes the strategy that a section's settings describe."""
    name = str(settings.get("strategy") or next(iter(BUILT_IN[section])))
    kind = strategy_class(section, name)
    try:
        strategy = kind.model_validate({key: value for key, value in settings.items() if key != "strategy"})
    except ValidationError as error:
        raise setting_error(error, kind, section) from None
    if not plugins.plugin_of(strategy):
        return strategy
    _check_reads(section, strategy)
    # Without its folder, which may move.
    return strategy.model_copy(update={"strategy": name.partition("@")[0]})


def _check_reads(section: str, strategy: Strategy) -> None:
    position = [*SECTIONS.values()].index(section)
    per_task = section not in ("snippets", "embeddings")
    offered = [*_OF_TOPIC, *[*SECTIONS][:position], *(_OF_TASK if per_task else ())]
    key, name = f"{section}.strategy", type(strategy).__name__
    if unknown := sorted(strategy.reads() - set(offered)):
        raise SettingError(key, f"{name} needs {unknown[0]!r}, and this stage can read only: {', '.join(offered)}")
    if ("rankers" in strategy.reads()) != bool(strategy.learners()):
        raise SettingError(key, f"{name} should have both a learner and 'rankers' in its needs, or neither")


def setting_error(error: ValidationError, model: Any, section: str = "") -> SettingError:
    """Puts pydantic's first complaint in a user's words. `model` is the section's class, or the experiment's."""
    problem = error.errors()[0]
    path = [*filter(None, [section]), *map(str, problem["loc"])]
    key, cause = ".".join(path[:2]), problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden" and len(path) == 1:
        key, cause = f"{key}.{next(iter(problem['input']), '')}", f"no such section. {closest(key, model.model_fields)}"
    elif problem["type"] == "extra_forbidden":
        fields = (model if section else model.model_fields[path[0]].annotation).model_fields
        within = f" of the strategy {fields['strategy'].default or model.__name__!r}" if section else ""
        cause = f"no such setting{within}. {closest(path[-1], fields)}"
    elif problem["type"] == "missing":
        cause = "this setting has no default, so it must be given"
    elif problem["type"] != "value_error" and not key.endswith("api_key_env"):
        cause = f"{cause[0].lower()}{cause[1:]}, not {problem['input']!r}"
    return SettingError(key, cause)
