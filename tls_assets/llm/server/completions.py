"""Reads what a server says in OpenAI's chat protocol, whether that comes over HTTP or in a batch file."""

import re
from dataclasses import replace

from tls_assets.llm.types import Json, Reply, Request, chance_of_yes, without_thinking

FILTERED = re.compile(r"content.?(filter|policy|management)|moderation|flagged", re.I)
OVERFLOWED = re.compile(
    r"context[ _](length|size|window)|(prompt|input|message)s? (is |are )?too long|too many tokens|max_model_len"
    r"|token count.{0,30}exceeds|reduce the length",
    re.I,
)


def read_completion(request: Request, completion: Json) -> Reply | None:
    """Returns the reply in a chat completion, or None where the object is no chat completion."""
    try:
        return replace(_reply(request, completion), model=str(completion.get("model") or "") or None)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def _reply(request: Request, completion: Json) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message, finish = choice.get("message") or {}, str(choice.get("finish_reason"))
    text = message.get("content") or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    read, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
    if message.get("refusal") or finish.startswith(("content_filter", "refusal")):
        return Reply(message.get("refusal") or finish, "refused", read, written)
    shown = without_thinking(text)
    thought_aloud = shown != text or message.get("reasoning") or message.get("reasoning_content")
    # Where the thinking is shown, the first token is its own and not the verdict.
    chance = None if request.schema is not None or thought_aloud else _verdict(choice.get("logprobs") or {})
    if finish == "length" and chance is None:
        # Gemini counts thinking in the total alone.
        unseen = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        thought = thought_aloud or unseen or (usage.get("total_tokens") or 0) > read + written
        if not re.search(r"\w", shown) or (thought and request.schema is not None):
            return Reply(text, "thinking", read, written)
    # A verdict ends by length, being one token.
    cut_off = finish == "length" and request.schema is not None
    return Reply(text, "length" if cut_off else "stop", read, written, chance)


def _verdict(logprobs: Json) -> float | None:
    first = (logprobs.get("content") or [])[:1]
    options = [option for token in first for option in token.get("top_logprobs") or [token]]
    return chance_of_yes((option["token"], option["logprob"]) for option in options)
