"""The engine `transformers`, which runs on any device. xgrammar holds its replies to their schema."""

import copy
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby, takewhile
from typing import Any

import torch
import xgrammar
from xgrammar.contrib.hf import LogitsProcessor

from tls_assets.errors import ModelError
from tls_assets.llm.engines.chat import Chat
from tls_assets.llm.hardware import device
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import TOP_LOGPROBS, Identity, Reply, Request, Working
from tls_assets.llm.weights import fetch, loading, warn_if_short_of_memory, weight_bytes

_BATCH_TOKENS = 12_288


class TransformersEngine(Chat):
    """Generates in padded batches, and reads the opening that their prompts share only once."""

    def __init__(self, settings: ModelSettings, identity: Identity) -> None:
        super().__init__(fetch(settings.model, identity))
        self._settings = settings
        self._dtype = getattr(torch, identity.precision)
        self._device = device()
        self._model: Any = None
        self._compiler: Any = None

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        prompts = [self.encode(request.messages) for request in requests]
        self._load()
        columns = zip(*(tokens[:-1] for tokens in prompts), strict=False)
        shared = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
        working(0, 0)
        try:
            with self._watched(working):
                shared = shared if self._can_share else 0
                prefix = self._read_prefix(prompts[0][:shared])
                for batch in self._batches(requests, prompts):
                    replies = self._run([requests[i] for i in batch], [prompts[i] for i in batch], shared, prefix)
                    yield from zip(batch, replies, strict=True)
        except torch.OutOfMemoryError:
            raise ModelError(f"{self._settings.model} ran out of GPU memory. Lower its `concurrency`") from None

    def close(self) -> None:
        self._model = None
        if self._device != "cpu":
            torch.get_device_module(self._device).empty_cache()

    def _load(self) -> None:
        if self._model is not None:
            return
        from transformers import AutoModelForCausalLM
        from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

        if self._device != "cuda":
            warn_if_short_of_memory(weight_bytes(self.folder) * 0.75 * self._dtype.itemsize, self._settings.model)
        with loading(self.folder):
            self._model = AutoModelForCausalLM.from_pretrained(self.folder, dtype=self._dtype).to(self._device)
        vocabulary = self._model.get_output_embeddings().weight.shape[0]
        tokenizer = xgrammar.TokenizerInfo.from_huggingface(self.tokenizer, vocab_size=vocabulary)
        self._compiler = xgrammar.GrammarCompiler(tokenizer)
        self._stop_tokens = list(tokenizer.stop_token_ids)
        # Linear attention keeps a running state, which padding after a shared prefix would disturb.
        layers = getattr(self._read_prefix(self._stop_tokens[:1]), "layers", [None])
        self._can_share = {type(layer) for layer in layers} <= {DynamicLayer, DynamicSlidingWindowLayer}

    def _watched(self, working: Working) -> ExitStack:
        """Makes each layer report progress, since one pass over a batch of prompts takes minutes on a CPU."""
        from transformers.modeling_layers import GradientCheckpointingLayer

        layers = [module for module in self._model.modules() if isinstance(module, GradientCheckpointingLayer)]

        def passed(_layer: Any, _inputs: Any, output: Any) -> None:
            rows, length = (output[0] if isinstance(output, tuple) else output).shape[:2]
            share = rows * length / len(layers)
            working(*((share, 0) if length > 1 else (0, share)))

        hooks = ExitStack()
        for layer in layers:
            hooks.enter_context(layer.register_forward_hook(passed))
        return hooks

    def _batches(self, requests: Sequence[Request], prompts: list[list[int]]) -> Iterator[list[int]]:
        """Groups the requests into batches of like length, since each prompt is padded to the longest."""

        def sampling(index: int) -> tuple[bool, float, int]:
            return requests[index].schema is None, requests[index].temperature, requests[index].max_tokens

        for _, alike in groupby(sorted(range(len(prompts)), key=lambda i: (sampling(i), len(prompts[i]))), sampling):
            batch: list[int] = []
            for index in alike:
                too_long = (len(batch) + 1) * (len(prompts[index]) + requests[index].max_tokens) > _BATCH_TOKENS
                if batch and (too_long or len(batch) == self._settings.concurrency):
                    yield batch
                    batch = []
                batch.append(index)
            yield batch

    @torch.inference_mode()
    def _read_prefix(self, tokens: list[int]) -> Any:
        if not tokens:
            return None
        output = self._model.base_model(torch.tensor([tokens], device=self._device), use_cache=True)
        return output.get("past_key_values")

    @torch.inference_mode()
    def _run(self, requests: list[Request], prompts: list[list[int]], shared: int, prefix: Any) -> list[Reply]:
        # Padding goes between the shared prefix and the rest, so that one cache serves every row.
        gaps = [max(map(len, prompts)) - len(prompt) for prompt in prompts]
        pad = self._stop_tokens[0]
        rows = [p[:shared] + [pad] * gap + p[shared:] for p, gap in zip(prompts, gaps, strict=True)]
        masks = [[1] * shared + [0] * gap + [1] * (len(p) - shared) for p, gap in zip(prompts, gaps, strict=True)]
        cache = copy.deepcopy(prefix)
        if cache is not None:
            cache.batch_repeat_interleave(len(prompts))
        first = requests[0]
        torch.manual_seed(first.seed)
        output = self._model.generate(
            input_ids=torch.tensor(rows, device=self._device),
            attention_mask=torch.tensor(masks, device=self._device),
            past_key_values=cache,
            max_new_tokens=first.max_tokens,
            do_sample=bool(first.temperature),
            temperature=first.temperature or None,
            repetition_penalty=1.0,
            pad_token_id=pad,
            eos_token_id=self._stop_tokens,
            logits_processor=[self._held_to_schemas(requests)] if first.schema else [],
            output_logits=first.schema is None,
            return_dict_in_generate=True,
        )
        if first.schema is None:
            best = output.logits[0].float().log_softmax(-1).topk(TOP_LOGPROBS)
            likeliest = map(dict, map(zip, best.indices.tolist(), best.values.tolist()))
            return list(map(self.verdict, map(len, prompts), likeliest))
        generated = output.sequences[:, len(rows[0]) :].tolist()
        return [self._reply(len(prompt), tokens) for prompt, tokens in zip(prompts, generated, strict=True)]

    def _held_to_schemas(self, requests: list[Request]) -> Callable[[Any, Any], Any]:
        """Returns the logits processor that masks whatever would leave each row's schema."""
        schemas = [json.dumps(request.schema) for request in requests]
        mask = LogitsProcessor([self._compiler.compile_json_schema(each, any_whitespace=False) for each in schemas])
        # On the CPU, since xgrammar's kernel for GPUs needs a compiler.
        return lambda tokens, scores: mask(tokens, scores.cpu()).to(scores.device)

    def _reply(self, prompt_tokens: int, tokens: list[int]) -> Reply:
        end = next((n for n, token in enumerate(tokens) if token in self._stop_tokens), None)
        kept = tokens[:end]
        return Reply(self.decode(kept), "length" if end is None else "stop", prompt_tokens, len(kept))
