"""The prompt tokens of cascade and of FS-LLM-TLS over all of T17, counted with the tokenizer alone.

No model answers, so every stage falls back: cascade's selection is counted on extracted sentences, and FS-LLM-TLS
only up to its snippets. Usage: tokens.py.
"""

import tempfile
from collections import Counter
from collections.abc import Sequence

from shared import compute, t17_workspace

from tls_assets.llm.model import Model, Usage
from tls_assets.llm.question import Question
from tls_assets.llm.rehearsal import Rehearsal
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity

tokens: Counter[str] = Counter()
real_model = Runtime.model


def counting_model(runtime: Runtime, settings: ModelSettings, identity: Identity, usage: Usage, label: str) -> Model:
    def count(questions: Sequence[Question]) -> list[None]:
        for request in (question.request() for question in questions):
            # A prompt that is too long would be cut to fit.
            room = identity.context - request.max_tokens
            tokens["prompts"] += min(room, runtime.engine(settings, identity).count(request.messages))
            tokens["calls"] += 1
        return [None] * len(questions)

    model = real_model(runtime, settings, identity, usage, label)
    # A run first rehearses its calls, to say what to expect.
    if not isinstance(model, Rehearsal):
        model.ask = count
    return model


Runtime.model = counting_model
with tempfile.TemporaryDirectory() as scratch:
    workspace, found = t17_workspace(scratch), {}
    for experiment, until in (("cascade", "timelines"), ("fs-llm-tls", "snippets")):
        tokens.clear()
        compute(workspace, "t17-raw", experiment, "generator.engine=transformers", "judge.enabled=false", until=until)
        found[experiment] = tokens["prompts"]
        print(f"{experiment}: {tokens['prompts']:,} prompt tokens in {tokens['calls']:,} calls", flush=True)
    print(f"cascade reads {found['cascade'] / found['fs-llm-tls']:.1%}")
