"""FS-LLM-TLS and the judge against a real llama-server, with a model that is too small to be right."""

import os
import shutil
import socket

import pytest
from llama_server import SNIPPETS, TINY, serving, write_gguf, write_leads

from tls_assets.defs.automation import survey
from tls_assets.defs.instance import open_instance
from tls_assets.llm.identity import Identities
from tls_assets.llm.weights import fetch
from tls_assets.warehouse.workspace import Workspace


@pytest.mark.slow
def test_a_run_and_its_re_evaluation_when_the_model_changes(tls, tmp_path):
    if not (program := shutil.which(os.environ.get("TLS_TEST_LLAMA_SERVER", "llama-server"))):
        pytest.skip("needs llama.cpp's llama-server, on PATH or in TLS_TEST_LLAMA_SERVER")
    folder = fetch(TINY, Identities(tmp_path / "seen").of_encoder(TINY))
    first, second = write_gguf(folder, tmp_path / "first.gguf"), write_gguf(folder, tmp_path / "second.gguf", "F16")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    leads = write_leads(tmp_path / "d" / "cave rescue")
    tls.add("d")
    connection = f'base_url = "http://127.0.0.1:{port}"\nmodel = "tiny"\n'
    (tmp_path / "snippets.txt").write_text(SNIPPETS)
    sections = f'[prompts]\nsnippets = "snippets.txt"\n[generator]\n{connection}[judge]\n{connection}probe = false'
    (tmp_path / "e.toml").write_text(f'extends = "fs-llm-tls"\n[snippets]\nmax_events = 1\n{sections}')

    def calls():
        return sum(asset["model_calls"] for asset in tls("run", "e.toml", "--json").json["assets"].values())

    def due():
        with open_instance(workspace := Workspace(tls.root)) as instance:
            return [request.tags["why"] for request in survey(workspace, instance, retry=False).requests]

    with serving(program, first, port):
        assert {"check": "JSON", "outcome": "works"}.items() <= tls("check-model", "e.toml", "--json").json[1].items()
        assert calls() > len(leads)
        assert tls.one("SELECT count(*) FROM snippets WHERE origin = 'generated'") > 0
        assert tls.one("SELECT bool_and(probability > 0 AND probability < 1) FROM alignments")
        assert (due(), calls()) == ([], 0)
    with serving(program, second, port):
        (why,) = due()
        assert "first.gguf" in why and "second.gguf" in why
        assert calls() > len(leads)
        assert tls.one("SELECT bool_and(sa_signature LIKE '%second.gguf%') FROM leaderboard")
    with serving(program, first, port):
        assert (len(due()), calls()) == (1, 0)
