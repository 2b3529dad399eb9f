"""The engine `openvino`, which is the fast one on a CPU. Its weights are int8."""

import json
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any

from tls_assets.llm.engines.chat import Chat
from tls_assets.llm.engines.openvino_export import converted
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity, Reply, Request, Working
from tls_assets.llm.weights import warn_if_short_of_memory

_CACHED_TOKENS = 12_288
_BLOCK = 32


class _Prefixes:
    """Tracks the prompt prefixes in the engine's cache, and delays a prompt until one with the same prefix is read.

    The prefix cache is consulted only when a request is added, so prompts added together would each read the
    instructions, and a reference's five candidates would each read the reference.
    """

    def __init__(self) -> None:
        self._read: set[int] = set()
        self._reading: dict[int, int | None] = {}

    def admit(self, index: int, tokens: list[int]) -> bool:
        """Says whether a prompt may start now."""
        first_new = next((block for block in self._blocks(tokens) if block not in self._read), None)
        if first_new is not None and first_new in self._reading.values():
            return False
        self._reading[index] = first_new
        return True

    def was_read(self, index: int, tokens: list[int]) -> bool:
        """Marks a prompt's prefix as cached. Returns False if it was marked already."""
        if news := index in self._reading:
            del self._reading[index]
            self._read.update(self._blocks(tokens))
        return news

    @staticmethod
    def _blocks(tokens: list[int]) -> Iterator[int]:
        return (hash(tuple(tokens[:end])) for end in range(_BLOCK, len(tokens) + 1, _BLOCK))


class OpenVinoEngine(Chat):
    """Feeds requests to OpenVINO GenAI's continuous batching, which it loads at the first call."""

    def __init__(self, settings: ModelSettings, identity: Identity) -> None:
        self._settings, self._identity = settings, identity
        super().__init__(converted(settings.model, identity))
        self._pipeline: Any = None
        self._ids = count()

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        import numpy as np
        import openvino

        pipeline = self._load()
        unread = iter(enumerate(requests))
        waiting: dict[int, list[int]] = {}
        running: dict[int, tuple[Any, list[int]]] = {}
        prefixes = _Prefixes()
        working(0, 0)
        while True:
            for index, request in islice(unread, 4 * self._settings.concurrency - len(waiting)):
                waiting[index] = self.encode(request.messages)
            if not waiting and not running:
                return
            for index, tokens in list(waiting.items()):
                if len(running) < self._settings.concurrency and prefixes.admit(index, tokens):
                    tensor = openvino.Tensor(np.array([waiting.pop(index)], dtype=np.int64))
                    running[index] = pipeline.add_request(next(self._ids), tensor, _config(requests[index])), tokens
            if running:
                pipeline.step()
            for index, (handle, tokens) in list(running.items()):
                ended = handle.get_status().name != "RUNNING"
                if ended or handle.can_read():
                    # Each step writes one token of every reply whose prompt has been read.
                    working(len(tokens) * prefixes.was_read(index, tokens), 1)
                if ended:
                    del running[index]
                    yield index, self._reply(requests[index], handle, len(tokens))
            working(0, 0)

    def close(self) -> None:
        self._pipeline = None

    def _load(self) -> Any:
        if self._pipeline is None:
            import openvino_genai

            from tls_assets.llm.hardware import prefers_integers

            weights = (self.folder / "openvino_model.bin").stat().st_size
            warn_if_short_of_memory(weights * 1.3 + 1.5e9, self._settings.model)
            scheduler = openvino_genai.SchedulerConfig()
            scheduler.enable_prefix_caching = True
            scheduler.max_num_seqs = self._settings.concurrency
            scheduler.max_num_batched_tokens = 256
            # A fixed size, since a cache that grows on demand keeps every prefix that it has seen.
            scheduler.num_kv_blocks = max(_CACHED_TOKENS, self._identity.context * 5 // 4) // _BLOCK
            # Measured in benchmarks/engine.py: activations quantized in groups of 128 read prompts fastest.
            tuning = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "128"}
            tuning |= {"INFERENCE_PRECISION_HINT": "f32"} if prefers_integers() else {}
            self._pipeline = openvino_genai.ContinuousBatchingPipeline(str(self.folder), scheduler, "CPU", tuning)
        return self._pipeline

    def _reply(self, request: Request, handle: Any, prompt_tokens: int) -> Reply:
        if handle.get_status().name != "FINISHED":
            return Reply("", "overflow")
        output = handle.read_all()[0]
        tokens = output.generated_ids
        if request.schema is None:
            # Only the chosen token's probability is told.
            return self.verdict(prompt_tokens, {tokens[0]: output.generated_log_probs[0]})
        text = self.decode(tokens)
        return Reply(text, "length" if output.finish_reason.name == "LENGTH" else "stop", prompt_tokens, len(tokens))


def _config(request: Request) -> Any:
    from openvino_genai import GenerationConfig, StructuredOutputConfig

    config = GenerationConfig()
    config.max_new_tokens = request.max_tokens
    if request.temperature:
        config.do_sample, config.temperature, config.rng_seed = True, request.temperature, request.seed
    if request.schema is None:
        config.logprobs = 1
    else:
        config.structured_output_config = StructuredOutputConfig(json_schema=json.dumps(request.schema))
    return config
