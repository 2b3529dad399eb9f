"""A stage's question to a model, with the reading of its reply and the requests for a second try."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tls_assets.llm.prompt import Prompt
from tls_assets.llm.schema import Schema, conforms
from tls_assets.llm.types import Reply, Request, without_thinking

_VERDICT = re.compile(r"\W*(yes|no)[ *_`\"'”]*($|[.,:;!(\r\n—–-])", re.I)
# A curly quote delimits a string only where JSON's own punctuation stands beside it.
_CURLY_STRING = re.compile(r"(?<=[{\[,:])\s*[“”](.*?)[“”](?=\s*(?:[:}\]]|,\s*[“”]))", re.S)
_CAUSES = {
    "length": "the reply was cut off at its limit of tokens",
    "overflow": "the prompt was too long for the model. Lower `context`",
    "thinking": "the model spent all of its tokens on thinking. Turn that off on the server, or choose another model",
}


@dataclass(frozen=True)
class Question:
    """A prompt with its fields, and the shape of the answer. Without a schema it asks for Yes or No."""

    subject: str
    """What is asked about, such as an article's id. It ties the call to its row in lineage."""
    prompt: Prompt
    fields: dict[str, str]
    cut: tuple[str, ...]
    """The fields to shorten if the prompt is too long."""
    schema: Schema | None = None
    max_tokens: int = 1
    usable: Callable[[Any], bool] = bool
    """A further test of a reply that has the right shape."""
    about: str = ""
    """The subject as a person would name it."""

    def request(self) -> Request:
        """Returns the request for the first try."""
        return Request(self.prompt.render(self.fields), self.max_tokens, self.schema)

    @property
    def longest_field(self) -> int:
        """The length of the longest field that may be shortened."""
        return max((len(self.fields[name]) for name in self.cut), default=0)

    def shortened(self, characters: int) -> "Question":
        """Returns the question with each field that may be shortened cut to a length."""
        return replace(self, fields=self.fields | {name: self.fields[name][:characters] for name in self.cut})

    def second_tries(self) -> dict[str, Request]:
        """Returns the requests for a second try, by name. All are warmer, or they would fail in the same way."""
        again = replace(self.request(), temperature=0.4, seed=1)
        return {
            "again": again,
            "longer": replace(again, max_tokens=self.max_tokens * 3 // 2),
            "shorter": replace(again, messages=self.shortened(self.longest_field // 3).request().messages),
            "spelled": with_schema_in_words(again),
        }

    def answer(self, reply: Reply) -> Any:
        """Returns a reply's JSON or, for a verdict, the probability of Yes. Returns None where it is no answer."""
        # llama.cpp's grammar lets a model write blanks after its JSON, until the tokens run out.
        if reply.finish != "stop" and not (reply.finish == "length" and reply.text[-1:].isspace()):
            return None
        text = without_thinking(reply.text)
        if self.schema is None:
            if reply.probability is not None:
                return reply.probability
            return float(bare[1].lower() == "yes") if (bare := _VERDICT.match(text)) else None
        for reading in (text, _straightened(text)):
            # The last is taken, since a chatty reply may quote an example or correct itself.
            if fitting := [value for value in _objects(reading) if conforms(value, self.schema)]:
                return fitting[-1] if self.usable(fitting[-1]) else None
        return None

    def second_try(self, reply: Reply) -> str:
        """Names the second try that suits a reply that was no answer."""
        text = without_thinking(reply.text).strip()
        if reply.finish == "overflow":
            return "shorter"
        if reply.finish == "length" and text.startswith(("{", "`")):
            return "longer"
        return "spelled" if self.schema and text and reply.finish in ("stop", "length") else "again"

    def cause(self, reply: Reply) -> str:
        """Says why a reply was no answer."""
        if reply.finish == "refused":
            return f"it was refused ({reply.text})"
        if reply.finish in _CAUSES:
            return _CAUSES[reply.finish]
        if not reply.text.strip():
            return "the reply was empty"
        wrong = "not the JSON asked for" if self.schema else "neither Yes nor No"
        return f"the reply was {wrong} ({reply.text[:80]!r})"


def with_schema_in_words(request: Request) -> Request:
    """Writes a request's schema into its prompt, for a model that is not held to the schema and never sees it."""
    if request.schema is None:
        return request
    *before, last = request.messages
    spelled = f"{last['content']}\n\nAnswer only with JSON of this schema: {json.dumps(request.schema)}"
    return replace(request, messages=[*before, last | {"content": spelled}])


def _objects(text: str) -> Iterator[Any]:
    """Yields the JSON objects in a text, whatever words or code fences stand around them."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
            json.dumps(value, ensure_ascii=False).encode()  # Half a character is valid JSON, but no valid text.
            yield value
        except (ValueError, RecursionError):
            end = start + 1


def _straightened(text: str) -> str:
    """Undoes what a word processor does to JSON: curly quotes around its strings, and no-break spaces."""
    return _CURLY_STRING.sub(lambda found: '"' + re.sub(r'(?<!\\)"', r'\\"', found[1]) + '"', text.replace("\xa0", " "))
