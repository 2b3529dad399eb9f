"""Answers a model's calls through files: in OpenAI's Batch format, or as text for a chat window."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tls_assets.errors import AwaitingAnswers, InputError
from tls_assets.files import digest, write_whole
from tls_assets.llm.model import Asking, Model
from tls_assets.llm.question import Question, with_schema_in_words
from tls_assets.llm.server.completions import FILTERED, OVERFLOWED, read_completion
from tls_assets.llm.server.dialect import Dialect
from tls_assets.llm.types import Json, Reply, Request
from tls_assets.output import counted, printable
from tls_assets.text.decoding import read_text

log = logging.getLogger(__name__)

_REQUESTS = "requests.jsonl"
_ID = "[0-9a-f]" * 16
_MOST_TO_PASTE = 10
_MOST_NAMED = 30
# A rejected option costs a whole round of files, so the first wording is one that OpenAI and vLLM both take.
_FIRST_WORDING = Dialect({"limit": 1, "room": 1, "top_logprobs": 1, "chat_template_kwargs": 1, "reasoning_effort": 3})


class BatchFolder:
    """A folder of requests and answers. It gathers the unanswered requests of all of one run's topics and tasks."""

    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise InputError(f"{folder}: `batch` names a folder for requests and answers, and this is a file")
        self._folder = folder
        self._lines: dict[str, str] = {}
        self._prompts: dict[str, str] = {}
        self._errors: dict[str, None] = {}
        self._named = 0
        self._asked_before: set[str] = set()
        for place, line in _lines(folder / _REQUESTS) if (folder / _REQUESTS).exists() else ():
            match line:
                case {"custom_id": str(custom_id), "method": _} if re.fullmatch(_ID, custom_id):
                    self._asked_before.add(custom_id)
                case _:
                    raise InputError(f"{place}: not a request of ours, and the file would be replaced. Rename it")

    def reply(self, model: str, question: Question, request: Request) -> Reply | None:
        """Returns the reply that the folder holds for a request. Without one, it adds the request to those waiting."""
        custom_id = digest([model, asdict(request)])[:16]
        what = f"{custom_id} ({question.about or question.subject})"
        given, options = self._replies(custom_id, request), self._wording(request).options(request)
        usable = [(place, reply) for place, reply in given if question.answer(reply) is not None]
        if usable and len(given) > 1:
            self._name(f"{what} is answered {len(given)} times. Taking {usable[0][0]}")
        for place, reply in [] if usable else given:
            self._name(f"{place}: no answer to {what}: {question.cause(reply)}")
        failures = [reply for _, reply in given if reply.finish != "thinking"]
        # One malformed reply is more often a slip in copying than the model's doing, so its request stays open.
        if usable or len(failures) > 1 or any(reply.finish != "stop" for reply in failures):
            reply = usable[0][1] if usable else failures[-1]
            return replace(reply, options=options) if reply.options is None else reply
        if not given and custom_id in self._unanswered:
            self._name(f"{self._folder}: the answer to {what} is missing")
        body = {"model": model, "messages": request.messages} | options
        line = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
        self._lines[custom_id] = json.dumps(line) + "\n"
        self._prompts[custom_id] = _as_one_text(request)
        return None

    def write(self) -> AwaitingAnswers:
        """Writes the waiting requests in place of any earlier ones, and returns the error that says what to do."""
        write_whole(self._folder / _REQUESTS, "".join(self._lines.values()).encode())
        to_paste = self._prompts if len(self._prompts) <= _MOST_TO_PASTE else {}
        for path in self._folder.glob(f"{_ID}.*.txt"):
            if path.name.endswith(".prompt.txt") or not path.stat().st_size:
                path.unlink()
        for custom_id, prompt in to_paste.items():
            write_whole(self._folder / f"{custom_id}.prompt.txt", prompt.encode())
            write_whole(self._folder / f"{custom_id}.reply.txt", b"", replace=False)
        advice = f"{self._folder / _REQUESTS} holds {counted(len(self._lines), 'request')} to be answered. "
        advice += "Put the batch's output beside it, as another .jsonl file. "
        if to_paste:
            advice += "Or paste each .prompt.txt file there into a chat window, and the reply into its .reply.txt. "
        return AwaitingAnswers(advice + "Then run the same command again")

    def _replies(self, custom_id: str, request: Request) -> list[tuple[str, Reply]]:
        """Returns each reply to a request with its place in the folder, and names the lines that hold none."""
        found = []
        for place, line in self._outputs.get(custom_id, []):
            error = _error(line)
            if FILTERED.search(error) or OVERFLOWED.search(error):
                found.append((place, Reply(error[:300], "refused" if FILTERED.search(error) else "overflow")))
            elif not error and (reply := read_completion(request, _body(line))):
                found.append((place, reply))
            else:
                self._name(f"{place}: no answer to {custom_id}: {error[:300] or 'it holds no chat completion'}")
        pasted = self._folder / f"{custom_id}.reply.txt"
        if pasted.exists() and (text := read_text(pasted).strip()):
            found.append((str(pasted), Reply(text, "stop", options={})))
        return found

    def _wording(self, request: Request) -> Dialect:
        """Returns the wording that avoids whatever the folder's outputs show the service to reject."""
        dialect = _FIRST_WORDING
        for error in self._errors:
            dialect = dialect.after(error, request) or dialect
        return dialect

    @cached_property
    def _outputs(self) -> dict[str, list[tuple[str, Json]]]:
        """The lines of the folder's output files by `custom_id`, each with its place."""
        found = defaultdict(list)
        for path in sorted(path for path in self._folder.glob("[!.]*.jsonl") if path.name != _REQUESTS):
            for place, line in _lines(path):
                match line:
                    case {"custom_id": str(), "method": _}:
                        pass  # A copy of the requests that someone keeps.
                    case {"custom_id": str(custom_id)}:
                        found[custom_id].append((place, line))
                        self._errors[_complaint(line)] = None
                    case _:
                        self._name(f"{place}: not a JSON object in UTF-8 with a custom_id, so it is left out")
        return found

    @cached_property
    def _unanswered(self) -> set[str]:
        """The ids of the last run's requests that have no output line. It is empty if none of them has one yet."""
        missing = self._asked_before - self._outputs.keys()
        return missing if missing != self._asked_before else set()

    def _name(self, fault: str) -> None:
        self._named += 1
        if self._named <= _MOST_NAMED:
            log.warning(printable(fault))
        elif self._named == _MOST_NAMED + 1:
            log.warning(f"There are more such faults. {_REQUESTS} will list every request that still needs an answer.")


@dataclass
class BatchModel(Model):
    """A model whose answers come from a batch folder. It stops its stage while some are missing."""

    folder: BatchFolder

    def _settle(self, askings: dict[str, Asking], *, hopeful: bool) -> None:
        for asking in askings.values():
            while not asking.settled and (
                reply := self.folder.reply(self.settings.model, asking.question, asking.request)
            ):
                self._take(asking, reply)
        awaiting = self.folder.write()
        if not all(asking.settled for asking in askings.values()):
            raise awaiting


def _lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Yields each line of a JSON Lines file, which is UTF-8, with its place: parsed, or else as None."""
    # A damaged byte becomes an escape that JSON doesn't have, and so spoils its own line and no other.
    for number, text in enumerate(path.read_text("utf-8-sig", "backslashreplace").split("\n"), 1):
        if text.strip():
            yield f"{path}:{number}", _parsed(text)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _body(line: Json) -> Json:
    match line:
        case {"response": {"body": dict(body)}}:
            return body
    return {}


def _error(line: Json) -> str:
    return str(line.get("error") or _body(line).get("error") or "")


def _complaint(line: Json) -> str:
    """Returns an output line's error if changing the request's options might fix it, or else an empty string."""
    reply = read_completion(Request([], 1, None), _body(line))
    if reply and reply.finish == "thinking":
        return f"max_tokens was spent on thought, at 10^{len(str(reply.completion_tokens))} tokens or fewer"
    return "" if FILTERED.search(error := _error(line)) or OVERFLOWED.search(error) else error


def _as_one_text(request: Request) -> str:
    """Returns a request's turns as one message for a chat window, which takes neither examples nor a schema."""
    *opening, last = with_schema_in_words(request).messages
    headings = {"system": "", "user": "An example:\n", "assistant": "The answer to that example:\n"}
    turns = [headings[turn["role"]] + turn["content"] for turn in opening]
    return "\n\n".join([*turns, *(["Now the task itself:"] if opening[1:] else []), last["content"]]) + "\n"
