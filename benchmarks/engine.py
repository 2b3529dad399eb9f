"""The embedded engine beside a plain transformers loop, on the demo's prompts. Usage: engine.py [MODEL]."""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import torch
from shared import best_of
from transformers import AutoModelForCausalLM

from tls_assets.corpus.sources import Part
from tls_assets.llm.engines.chat import Chat
from tls_assets.llm.hardware import best_precision
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.settings import DEFAULT_MODEL, ModelSettings
from tls_assets.llm.weights import fetch
from tls_assets.methods.fs_llm_tls.argument_snippets import ArgumentSnippets
from tls_assets.methods.strategy import Given
from tls_assets.metrics.judge import JUDGE_PROMPT, TextPair, text_probabilities


def matmul_rate(kind: torch.dtype) -> float:
    """Operations a second, on the shape of one of the model's layers."""
    a, b = (torch.randint(-9, 9, shape).to(kind) for shape in ((512, 2048), (2048, 8192)))
    return 2 * 512 * 2048 * 8192 / best_of(8, lambda: a @ b)


(topic,) = Part(str(Path(__file__).parents[1] / "data" / "demo")).read({})[1]
entries = [" ".join(entry) for entry in topic.references[0].values()]
pairs = [TextPair("cave rescue", entry, title) for entry in entries[:3] for title in topic.corpus["title"][:5]]
extraction, judging = (Prompt(path.read_text()) for path in (ArgumentSnippets.prompt_file, JUDGE_PROMPT.default))
words, chance = " ".join(topic.corpus["text"]).split(), random.Random(0)
unseen = [Question("", Prompt("$text"), {"text": " ".join(chance.choices(words, k=400))}, ("text",)) for _ in range(6)]
settings = ModelSettings(model=sys.argv[1] if sys.argv[1:] else DEFAULT_MODEL)

with tempfile.TemporaryDirectory() as scratch:
    identity, runtime = Identities(Path(scratch)).of_model(settings), Runtime(Path(scratch))
    inputs = {"corpus": topic.corpus, "topic": "cave rescue", "keywords": topic.keywords, "prompt": extraction}
    work = {
        "warming up": lambda model: model.ask(unseen[:1]),
        "reading": lambda model: model.ask(unseen[1:]),
        "extraction": lambda model: ArgumentSnippets().run(Given(inputs | {"model": model}, Counter())),
        "judging": lambda model: text_probabilities(model, judging, pairs),
    }
    used = {name: Usage() for name in work}
    for name, do in work.items():
        do(runtime.model(settings, identity, used[name], name))
    runtime.close()
    requests = {
        name: [json.loads(runtime.cache.path(call["call"]).read_text())["request"] for call in used[name].calls]
        for name in ("extraction", "judging")
    }

folder = fetch(settings.model, identity)
chat, plain = Chat(folder), AutoModelForCausalLM.from_pretrained(folder, dtype=getattr(torch, best_precision()))
print(f"{identity}, beside transformers in {best_precision()}")
weights = sum(each.numel() for each in plain.model.layers.parameters())
reading = used["reading"].counts["prompt_tokens"] / used["reading"].model_seconds
print(f"reading: {reading:.0f} tokens a second, or {2 * weights * reading / 1e9:.0f} GFLOP/s")
for kind in (torch.float32, *[torch.bfloat16] * (best_precision() == "bfloat16")):
    rate = matmul_rate(kind)
    print(f"  {2 * weights * reading / rate:.0%} of the {rate / 1e9:.0f} that torch multiplies at in {kind}")
plain.generate(torch.tensor([[1, 2, 3]]), max_new_tokens=2)
for name, asked in requests.items():
    started, written = time.monotonic(), 0
    for request in asked:
        prompt = torch.tensor([chat.encode(request["messages"])])
        written += (
            plain.generate(prompt, max_new_tokens=request["max_tokens"], do_sample=False).numel() - prompt.numel()
        )
    seconds, ours = time.monotonic() - started, used[name]
    print(
        f"{name}, {len(asked)} calls: {ours.model_seconds:.0f} s for {ours.counts['completion_tokens']} reply tokens, "
        f"the loop {seconds:.0f} s for {written}: {seconds / ours.model_seconds:.1f} times as fast",
        flush=True,
    )
