"""The engine `vllm`, which is the fast one on GPUs.

vLLM starts processes with `multiprocessing`, which a Dask worker may not do, and which would run a user's script again.
So it runs in a plain child process, this module run as a program, and requests reach it through a pipe.
"""

import os
import pickle
import re
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from tls_assets.errors import ModelError
from tls_assets.files import user_cache
from tls_assets.llm.engines.chat import Chat
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import TOP_LOGPROBS, Identity, Reply, Request, Working
from tls_assets.llm.weights import fetch

# Otherwise vLLM's processes would listen on every interface, and forked ones would hold our pipe open.
_ENVIRONMENT = {"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "VLLM_WORKER_MULTIPROC_METHOD": "spawn"}
_ROUNDS_A_BATCH = 4


class VllmEngine(Chat):
    """Hands batches of prompts to vLLM's process, which it starts at the first call."""

    def __init__(self, settings: ModelSettings, identity: Identity) -> None:
        super().__init__(fetch(settings.model, identity))
        self._settings, self._identity = settings, identity
        self._log = user_cache() / f"vllm-{socket.gethostname()}-{os.getpid()}.log"
        self._child: subprocess.Popen[bytes] | None = None

    def generate(self, requests: Sequence[Request], working: Working) -> Iterator[tuple[int, Reply]]:
        if not self._child:
            self._start()
        working(0, 0)
        size = _ROUNDS_A_BATCH * self._settings.concurrency
        for start in range(0, len(requests), size):
            batch = [(request, self.encode(request.messages)) for request in requests[start : start + size]]
            for index, ((_, prompt), output) in enumerate(zip(batch, self._exchange(batch), strict=True), start):
                tokens, finish, logprobs = output
                working(len(prompt), len(tokens))
                written = Reply(self.decode(tokens), finish, len(prompt), len(tokens))
                yield index, self.verdict(len(prompt), logprobs) if logprobs else written

    def close(self) -> None:
        if self._child:
            self._log.unlink(missing_ok=True)
        self._stop()

    def _stop(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(ProcessLookupError, BrokenPipeError), child:
                os.killpg(child.pid, signal.SIGKILL)

    def _start(self) -> None:
        from tls_assets.llm.hardware import device

        with self._log.open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=_ENVIRONMENT | os.environ,
                start_new_session=True,
            )
        options = {
            "model": str(self.folder),
            "dtype": self._identity.precision,
            "max_model_len": self._identity.context,
            "max_num_seqs": self._settings.concurrency,
            "tensor_parallel_size": self._settings.tensor_parallel_size,
            "gpu_memory_utilization": 0.85,  # The encoders share the card.
            "enforce_eager": device() != "cuda",
            "generation_config": "vllm",
            "structured_outputs_config": {"backend": "xgrammar", "disable_any_whitespace": True},
        }
        self._exchange(options)

    def _exchange(self, message: object) -> Any:
        """Sends the child a message and returns its answer. If it has failed, raises the first cause in its log."""
        assert self._child and self._child.stdin and self._child.stdout
        try:
            pickle.dump(message, self._child.stdin)
            self._child.stdin.flush()
            return pickle.load(self._child.stdout)
        except (BrokenPipeError, EOFError):
            self._stop()
            found = re.search(
                r"(?s)Traceback.*?\b\w*(?:Error|Exception): (.{1,400}?)\n(?! {2}\w)",
                self._log.read_text(errors="replace"),
            )
            cause = " ".join(found[1].split()) if found else "its process ended, perhaps for lack of memory"
            raise ModelError(f"vLLM failed with {self._settings.model}: {cause} (its log is {self._log})") from None


def _serve() -> None:
    """Loads vLLM with the options that arrive first, and answers batches until the pipe is closed."""
    # vLLM and its processes print to stdout.
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    from vllm import LLM
    from vllm.sampling_params import SamplingParams, StructuredOutputsParams

    def sampling(request: Request) -> SamplingParams:
        held = request.schema and StructuredOutputsParams(json=request.schema)
        common = {"max_tokens": request.max_tokens, "temperature": request.temperature, "seed": request.seed}
        return SamplingParams(**common, structured_outputs=held, logprobs=None if held else TOP_LOGPROBS)

    llm = LLM(**pickle.load(sys.stdin.buffer))
    outputs: list[Any] = []
    while answers.write(pickle.dumps(outputs)) and sys.stdin.buffer.peek(1):  # type: ignore[attr-defined,union-attr]
        batch = pickle.load(sys.stdin.buffer)
        prompts = [{"prompt_token_ids": tokens} for _, tokens in batch]
        outputs = []
        for result in llm.generate(prompts, [sampling(request) for request, _ in batch], use_tqdm=False):
            (written,) = result.outputs
            logprobs = {token: each.logprob for token, each in (written.logprobs or [{}])[0].items()}
            outputs.append((list(written.token_ids), "stop" if written.finish_reason == "stop" else "length", logprobs))


if __name__ == "__main__":
    try:
        _serve()
    except BaseException:
        sys.excepthook(*sys.exc_info())  # type: ignore[arg-type]
    # vLLM's own processes hold the GPU, and would outlive this one.
    os.killpg(0, signal.SIGKILL)
