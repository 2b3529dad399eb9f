"""vLLM in this process: the tuned path for a GPU."""

import math
import os
from collections.abc import Iterator, Sequence
from typing import Any

from tls_assets.errors import ModelError
from tls_assets.llm.chat import Chat
from tls_assets.llm.hardware import device
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity, Messages, Reply, Request, Working
from tls_assets.llm.weights import fetch

# vLLM logs to stdout, where our results go, and its processes would listen on every interface.
_ENVIRONMENT = {
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    "VLLM_LOGGING_LEVEL": "WARNING",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}
_ROUNDS_A_BATCH = 4


class VllmEngine:
    def __init__(self, settings: ModelSettings, identity: Identity) -> None:
        self._settings = settings
        self._precision = identity.precision
        self._folder = fetch(settings.model, identity)
        self._chat = Chat(self._folder)
        self._context = min(self._chat.positions, identity.context)
        self._llm: Any = None

    def count(self, messages: Messages) -> int:
        return len(self._chat.encode(messages))

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        size = _ROUNDS_A_BATCH * self._settings.concurrency
        for start in range(0, len(requests), size):
            prompts = {}
            for index, request in enumerate(requests[start : start + size], start):
                tokens = self._chat.encode(request.messages)
                if len(tokens) + request.max_tokens > self._context:
                    yield index, Reply("", "overflow")
                else:
                    prompts[index] = {"prompt_token_ids": tokens}
            if prompts:
                llm, sampling = self._load(), [self._sampling(requests[index]) for index in prompts]
                working(0, 0)
                outputs = llm.generate(list(prompts.values()), sampling, use_tqdm=False)
                for index, output in zip(prompts, outputs, strict=True):
                    reply = self._reply(requests[index], output)
                    working(reply.prompt_tokens, reply.completion_tokens)
                    yield index, reply

    def close(self) -> None:
        if self._llm is not None:
            self._llm.llm_engine.engine_core.shutdown()
            self._llm = None

    def _load(self) -> Any:
        if self._llm is None:
            for name, value in _ENVIRONMENT.items():
                os.environ.setdefault(name, value)
            from vllm import LLM

            try:
                self._llm = LLM(
                    str(self._folder),
                    dtype=self._precision,
                    max_model_len=self._context,
                    max_num_seqs=self._settings.concurrency,
                    enable_prefix_caching=True,
                    # The encoders share the card.
                    gpu_memory_utilization=0.85,
                    enforce_eager=device() != "cuda",
                    generation_config="vllm",
                    logprobs_mode="processed_logprobs",
                    structured_outputs_config={"backend": "xgrammar", "disable_any_whitespace": True},
                )
            except (RuntimeError, ValueError) as error:
                raise ModelError(f"vLLM could not load {self._settings.model}: {str(error)[:300]}") from None
        return self._llm

    def _sampling(self, request: Request) -> Any:
        from vllm.sampling_params import SamplingParams, StructuredOutputsParams

        if request.schema is None:
            return SamplingParams(max_tokens=1, temperature=0, allowed_token_ids=self._chat.yes_and_no(), logprobs=2)
        return SamplingParams(
            max_tokens=request.max_tokens,
            temperature=request.temperature,
            seed=request.seed,
            structured_outputs=StructuredOutputsParams(json=request.schema),
        )

    def _reply(self, request: Request, output: Any) -> Reply:
        read, (written,) = len(output.prompt_token_ids), output.outputs
        if request.schema is None:
            yes, no = (math.exp(written.logprobs[0][token].logprob) for token in self._chat.yes_and_no())
            return Reply("Yes" if yes >= no else "No", "stop", read, 1, yes / (yes + no))
        finish: Any = "stop" if written.finish_reason == "stop" else "length"
        return Reply(written.text, finish, read, len(written.token_ids))
