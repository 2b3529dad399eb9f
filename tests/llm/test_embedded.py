"""The embedded engines, with a real model that is too small to be right but shows that the plumbing is."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from tls_assets.llm import schema
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Request
from tls_assets.migration.calls import migrate_calls

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
EXTRAS = {"openvino": "openvino_genai", "vllm": "vllm"}
TEXTS = ["Is ice cold?", "Is the moon, which circles the earth once a month, made of cheese?"]


@pytest.mark.parametrize("engine", ["transformers", *(pytest.param(name, marks=pytest.mark.slow) for name in EXTRAS)])
def test_schemas_verdicts_and_the_cache(tmp_path, engine):
    if engine in EXTRAS and not find_spec(EXTRAS[engine]):
        pytest.skip(f"needs the extra [{engine}]")
    settings = ModelSettings(model=TINY, engine=engine, context=256)
    identity, runtime, usage = Identities(tmp_path).of_model(settings), Runtime(tmp_path / "calls"), Usage()
    assert (identity.engine, len(identity.revision)) == (engine, 40)
    model = runtime.model(settings, identity, usage, "test")

    def questions(texts, shape=None, tokens=1):
        return [Question("s", Prompt("Answer Yes or No. $text"), {"text": t}, ("text",), shape, tokens) for t in texts]

    try:
        days = [["2020-01-01", "2020-01-02"], ["1999-12-31"]]
        held = [
            questions([text], schema.record(when=schema.choice(d)), 40)[0] for text, d in zip(TEXTS, days, strict=True)
        ]
        assert [reply["when"] in own for reply, own in zip(model.ask(held), days, strict=True)] == [True, True]

        together = model.ask(questions([*TEXTS, "Is ice cold? " * 2000]))
        assert all(0 < probability < 1 for probability in together)
        assert usage.counts["cut_to_fit"] == 1
        assert model.ask(questions(TEXTS)) == together[:2]
        assert usage.counts["model_calls"] == 5

        # Padding and the shared prefix must not change an answer. One rounding step of a bfloat16 logit is worth 0.03.
        runtime.cache = type(runtime.cache)(tmp_path / "other")
        alone = runtime.model(settings, identity, Usage(), "test").ask(questions(TEXTS[:1]))
        assert alone == pytest.approx(together[:1], abs=0.1 if identity.precision == "bfloat16" else 0.05)

        # A model that has no thought of saying Yes or No has given no verdict.
        unasked = Question("s", Prompt("What is the capital of France?"), {}, ())
        assert model.ask([unasked]) == [None]

        assert model.ask(questions(TEXTS[:1], schema.record(essay=schema.TEXT), 2)) == [None]
    finally:
        runtime.close()


def test_linear_attention_in_a_batch_and_progress_before_any_reply(tmp_path):
    import torch
    from transformers import AutoTokenizer, Lfm2Config, Lfm2ForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(TINY)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 2}
    layers = {"num_hidden_layers": 2, "layer_types": ["conv", "full_attention"]}
    torch.manual_seed(0)
    model = Lfm2ForCausalLM(Lfm2Config(vocab_size=len(tokenizer), initializer_range=0.3, **sizes, **layers))
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "lfm2")
    settings = ModelSettings(model=str(tmp_path / "lfm2"), dtype="float32")
    identity, runtime, read = Identities(tmp_path).of_model(settings), Runtime(tmp_path), []
    requests = [Request(Prompt("Answer briefly. $text").render({"text": text}), 1, None) for text in TEXTS]
    try:
        engine = runtime.engine(settings, identity)
        # Random weights never favour Yes or No, so the likeliest tokens themselves are compared.
        engine.verdict = lambda _, logprobs: sorted(logprobs.values())
        replies = engine.generate(requests, lambda tokens, _: read.append(tokens))
        first = next(replies)
        assert sum(read) >= sum(engine.count(request.messages) for request in requests)
        together = dict([first, *replies])
        for n, request in enumerate(requests):
            ((_, alone),) = engine.generate([request], lambda *_: None)
            assert alone == pytest.approx(together[n], abs=1e-3)
    finally:
        runtime.close()


@pytest.mark.parametrize(
    ("gpu", "dtype", "precision"),
    [("T4", "auto", "float16"), ("A100", "auto", "bfloat16"), ("M1", "auto", "float16"), ("T4", "float32", "float32")],
)
def test_the_precision_suits_the_gpu(tmp_path, monkeypatch, gpu, dtype, precision):
    import torch

    def identify(folder, dtype):
        settings = ModelSettings(model=str(tmp_path / "m"), engine="transformers", dtype=dtype)
        return Identities(tmp_path / folder).of_model(settings)

    (tmp_path / "m").mkdir()
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: gpu == "M1")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpu != "M1")
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation or gpu == "A100"
    )
    assert identify("new", dtype).precision == precision
    if gpu == "T4":
        stored = identify("older/models", "bfloat16")
        migrate_calls(tmp_path / "older")
        assert identify("older/models", "auto") == stored != identify("older/models", "float16")


@pytest.mark.slow
def test_a_command_that_loaded_pytorch_ends_quietly():
    command = "import sentence_transformers; from tls_assets.cli import main; main(['--version'])"
    assert subprocess.run([sys.executable, "-c", command], capture_output=True, text=True, check=True).stderr == ""
