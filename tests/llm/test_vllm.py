"""FS-LLM-TLS on the real vLLM, as researchers run it: from a script and on Dask workers."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from llama_server import SNIPPETS, TINY, write_leads

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not find_spec("vllm"), reason="needs the extra [vllm]")]


@pytest.fixture
def experiment(tls, tmp_path):
    for n in range(2):
        write_leads(tmp_path / "d" / f"cave rescue {n}", first=n)
    tls.add("d")
    (tmp_path / "snippets.txt").write_text(SNIPPETS)
    generator = f'[generator]\nmodel = "{TINY}"\nengine = "vllm"\ndtype = "float32"\ncontext = 2048\n'
    sections = '[snippets]\nmax_events = 1\n[prompts]\nsnippets = "snippets.txt"\n[judge]\nenabled = false\n'
    (tmp_path / "e.toml").write_text(f'extends = "fs-llm-tls"\n{generator}{sections}')
    return "e.toml"


def was_written_by_vllm(tls):
    written = "SELECT count(DISTINCT topic) FROM snippets WHERE origin = 'generated'"
    return tls.one(written) == 2 and tls.one("SELECT bool_and(model LIKE '%(vllm float32)') FROM calls")


def test_from_a_script_without_a_main_guard(tls, experiment, tmp_path):
    (tmp_path / "script.py").write_text(f"import tls_assets\nprint('started')\ntls_assets.run({experiment!r})")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "started\n"), done.stderr
    assert was_written_by_vllm(tls)


def test_dask_workers_load_the_model_once(tls, experiment):
    distributed = pytest.importorskip("distributed", reason="needs the extra [dask]")

    def count_loads(dask_worker):
        from tls_assets.llm.engines.vllm_engine import VllmEngine

        start, dask_worker.loads = VllmEngine._start, []
        VllmEngine._start = lambda engine: (dask_worker.loads.append(engine), start(engine))

    options = {"n_workers": 2, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, cluster.get_client() as client:
        client.run(count_loads)
        outcome = tls("run", experiment, "--dask", cluster.scheduler_address)
        assert outcome.code == 0, outcome.err
        still_loaded = client.run(lambda dask_worker: [bool(engine._child) for engine in dask_worker.loads])
    assert sorted(still_loaded.values()) == [[], [False]]
    assert was_written_by_vllm(tls)


def test_its_errors_are_clear_messages(tls, experiment):
    outcome = tls("check-model", experiment, "--set", "generator.tensor_parallel_size=2")
    assert outcome.code == 1 and "Traceback" not in outcome.err
    assert "attention heads (9) must be divisible by tensor parallel size (2)" in outcome.err
