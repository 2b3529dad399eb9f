"""A model's chat template and tokenizer, which all embedded engines use."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from tls_assets.errors import InputError
from tls_assets.llm.types import Messages, Reply, chance_of_yes
from tls_assets.llm.weights import loading

# Templates may write the date into the prompt, which would change answers overnight.
_PINNED_DAY = datetime(2025, 1, 1)


class Chat:
    """Turns messages into a model's tokens, and its tokens into text. Each embedded engine is built on it."""

    def __init__(self, folder: Path) -> None:
        from transformers import AutoTokenizer

        self.folder = folder
        with loading(folder):
            self.tokenizer = AutoTokenizer.from_pretrained(folder)
        if not self.tokenizer.chat_template:
            raise InputError(f"{folder}: the model has no chat template. Choose an instruction-tuned one")

    def count(self, messages: Messages) -> int:
        """Counts a prompt's tokens exactly."""
        return len(self.encode(messages))

    def encode(self, messages: Messages) -> list[int]:
        """Returns a prompt's tokens, up to where the model's reply begins."""
        from jinja2 import TemplateError

        try:
            text = self._render(messages)
        except TemplateError:  # Some families have no system role.
            system, first, *rest = messages
            text = self._render([{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest])
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def decode(self, tokens: Sequence[int]) -> str:
        """Returns the text of a reply's tokens."""
        # Some tokenizers' own clean-up would turn "a 'self-inflicted wound'" into "a'self-inflicted wound'".
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False))

    def verdict(self, prompt_tokens: int, logprobs: Mapping[int, float]) -> Reply:
        """Returns the verdict that the likeliest first tokens amount to, by the same rule as for a server."""
        chance = chance_of_yes((self.decode([token]), logprob) for token, logprob in logprobs.items())
        return Reply(self.decode([max(logprobs, key=logprobs.__getitem__)]), "stop", prompt_tokens, 1, chance)

    def _render(self, messages: Messages) -> str:
        options = {"enable_thinking": False, "strftime_now": _PINNED_DAY.strftime}
        return str(self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True, **options))
