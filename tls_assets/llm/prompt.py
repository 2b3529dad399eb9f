"""Prompts are text files with `$name` placeholders and, optionally, `[system]`, `[user]` and `[assistant]` lines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tls_assets.errors import InputError
from tls_assets.llm.types import Messages

_ROLE = re.compile(r"^\[(system|user|assistant)\][ \t]*\n", re.M | re.I)
_PLACEHOLDER = re.compile(r"\$([a-z_]+)\b")
# Without a system message, some chat templates write one that holds today's date.
_SYSTEM = "You are a careful news editor."


@dataclass(frozen=True)
class Prompt:
    """The text of a prompt, before its placeholders are filled."""

    text: str

    def render(self, fields: Mapping[str, str]) -> Messages:
        """Returns the prompt's turns with their placeholders filled. A field can add no turn and no placeholder."""
        opening, *parts = _ROLE.split(self.text)
        turns = [("user", opening)] if opening.strip() else []
        turns += [(role.lower(), body) for role, body in zip(parts[::2], parts[1::2], strict=True)]
        if turns[0][0] != "system":
            turns.insert(0, ("system", _SYSTEM))
        return [
            {"role": role, "content": _PLACEHOLDER.sub(lambda found: _defuse(fields[found[1]]), body.strip())}
            for role, body in turns
        ]


@dataclass(frozen=True)
class PromptSlot:
    """A stage's place for a prompt: the setting `prompts.<name>`, the default file and the placeholders it fills."""

    name: str
    default: Path
    required: set[str]
    optional: set[str]

    def prompt(self, text: str, path: Path) -> Prompt:
        """Returns a file's text as the stage's prompt, if it has the right placeholders."""
        found = placeholders(text)
        offered = ", ".join(f"${name}" for name in sorted(self.required | self.optional))
        if unknown := found - self.required - self.optional:
            raise InputError(f"{path}: ${min(unknown)} is no placeholder of this prompt. It has {offered}")
        if missing := self.required - found:
            raise InputError(f"{path}: the prompt lacks ${min(missing)}. Its placeholders are {offered}")
        return Prompt(text.strip())


def placeholders(text: str) -> set[str]:
    """Returns the names of the placeholders in a prompt's text."""
    return set(_PLACEHOLDER.findall(text))


def _defuse(text: str) -> str:
    """Breaks up anything shaped like a control token, which a tokenizer would read as the end of a turn."""
    return re.sub(r"<(?=[|｜]|/?(?:s|think|start_of_turn|end_of_turn)>)|\[(?=/?INST\])", r"\g<0> ", text)
