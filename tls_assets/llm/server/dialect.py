"""Words requests for one server, and learns from its errors which options to change or leave out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tls_assets.llm.schema import without
from tls_assets.llm.types import TOP_LOGPROBS, Json, Request


class _Option(NamedTuple):
    """A part of a request: a pattern for errors about it, and its values from best to last. None leaves it out."""

    complaint: str
    values: tuple[Any, ...] = (True, None)


_KEYWORDS = {
    "maxItems": _Option("max_?items"),
    "minItems": _Option("min_?items"),
    "integer enum": _Option(r"\benum\b"),
    "additionalProperties": _Option("additional_?properties"),
    "string enum": _Option(r"\benum\b"),
}
_OPTIONS = _KEYWORDS | {
    "chat_template_kwargs": _Option("chat_template_kwargs", ({"enable_thinking": False}, None)),
    "seed": _Option(r"\bseed\b"),
    "temperature": _Option("temperature"),
    "top_logprobs": _Option("logprobs", (TOP_LOGPROBS, 5, None)),
    "reasoning_effort": _Option("reasoning|thinking", ("none", "minimal", "low", None)),
    # No pattern: a complaint that names no keyword may still be about one, which only trying shows.
    "response_format": _Option("(?!)"),
    "limit": _Option(
        r"max_completion_tokens|unsupported parameter\W+max_tokens", ("max_tokens", "max_completion_tokens")
    ),
    # Tokens beyond those that the answer needs. A model that must think does so within the limit.
    "room": _Option(r"max_\w*tokens", (0, 16, 2048, 16_384)),
}
_LEAST_MISSED = ("chat_template_kwargs", "seed", "reasoning_effort", "top_logprobs", *_KEYWORDS, "response_format")


@dataclass(frozen=True)
class Dialect:
    """The form of the request options that a server accepts. `steps` holds the index of each option's value."""

    steps: Mapping[str, int] = field(default_factory=dict)

    def __getitem__(self, option: str) -> Any:
        return _OPTIONS[option].values[self.steps.get(option, 0)]

    def __or__(self, other: "Dialect") -> "Dialect":
        return Dialect({name: max(self.steps.get(name, 0), other.steps.get(name, 0)) for name in _OPTIONS})

    def options(self, request: Request) -> Json:
        """Returns the body of a request in this wording, but for its model and messages."""
        options = {name: self[name] for name in ("chat_template_kwargs", "reasoning_effort") if self[name]}
        options |= {name: getattr(request, name) for name in ("temperature", "seed") if self[name]}
        if request.schema is None and self["top_logprobs"]:
            options |= {"logprobs": True, "top_logprobs": self["top_logprobs"]}
        if request.schema is not None and self["response_format"]:
            schema = without(request.schema, [keyword for keyword in _KEYWORDS if not self[keyword]])
            named = {"name": "reply", "schema": schema, "strict": True}
            options["response_format"] = {"type": "json_schema", "json_schema": named}
        return options | {self["limit"]: request.max_tokens + self["room"]}

    def next(self, option: str) -> "Dialect | None":
        """Returns this wording with an option's next value, if it has one."""
        step = self.steps.get(option, 0) + 1
        return Dialect({**self.steps, option: step}) if step < len(_OPTIONS[option].values) else None

    def after(self, complaint: str, request: Request) -> "Dialect | None":
        """Returns a dialect with the next value of the first option that an error mentions, if it mentions one."""
        for name, option in _OPTIONS.items():
            changed = re.search(option.complaint, complaint, re.I) and self.next(name)
            if changed and changed.options(request) != self.options(request):
                return changed
        return None

    def leaving_out(self, *options: str) -> "Dialect":
        """Returns this wording without some options."""
        return Dialect({**self.steps, **{name: len(_OPTIONS[name].values) - 1 for name in options}})

    def plainer(self, request: Request) -> Iterator["Dialect"]:
        """Yields wordings to try after an error that names no option: without each one, then without more and more."""
        sent = [name for name in _LEAST_MISSED if self.leaving_out(name).options(request) != self.options(request)]
        trials = [[name] for name in sent[:-1]] + [sent[:end] for end in range(2, len(sent))]
        for names in [*trials, sent[-1:], sent]:
            yield self.leaving_out(*names)

    def schema_losses(self) -> list[str]:
        """Names the keywords that this wording leaves out of schemas, or says that it sends none."""
        keywords = [f"{keyword} in a schema" for keyword in _KEYWORDS if not self[keyword]]
        return keywords if self["response_format"] else ["any schema"]

    def concessions(self) -> list[str]:
        """Describes each option that differs from the default dialect, such as "seed is left out"."""
        wording = {"limit": "the limit is sent as {}", "room": "replies get {} more tokens, for thinking"}
        return [
            wording.get(name, f"{name} is {'left out' if self[name] is None else '{}'}").format(self[name])
            for name in _OPTIONS
            if self.steps.get(name)
        ]
