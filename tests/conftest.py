import json
import os
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest
from messages import logged_warnings
from scripted import Server

from tls_assets.cli import main
from tls_assets.experiment.loading import specs
from tls_assets.migration import migrate
from tls_assets.pipeline.registry import Partition
from tls_assets.pipeline.run import Run
from tls_assets.privacy import silence_usage_reports
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.workspace import Workspace

silence_usage_reports()

HAS_MODELS = bool(find_spec("torch"))
collect_ignore = [] if HAS_MODELS else ["metrics/test_deberta.py", "llm/test_embedded.py"]


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("TLS_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"needs the benchmark data: {folder} is missing. Set TLS_TEST_DATA")
    return folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Otherwise a test would wait its turn behind a user's run on an embedded model."""
    monkeypatch.setenv("TLS_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """In an install without PyTorch, a test that fails after it has asked for an extra counts as skipped."""
    if HAS_MODELS:
        return (yield)
    with mock.patch("tls_assets.extras.find_spec", return_value=None) as asked:
        try:
            return (yield)
        except (Exception, pytest.fail.Exception):
            if asked.called:
                pytest.skip("needs the extra [models]")
            raise


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture
def no_stray_warnings():
    with logged_warnings() as found:
        yield
    assert not found


def pytest_addoption(parser):
    parser.addoption("--fuzz-rounds", type=int, default=60, help="Damaged copies of each sample file to read.")
    parser.addoption("--sequences", type=int, default=3, help="Random sequences of imports, edits, runs and damage.")
    parser.addoption("--record-outputs", action="store_true", help="Write tests/methods/outputs.json again.")


@pytest.fixture
def fuzz_rounds(request):
    return request.config.getoption("--fuzz-rounds")


@pytest.fixture
def server():
    started = Server()
    yield started
    started.stop()


@pytest.fixture
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with playwright.sync_playwright() as driver:
        chromium = shutil.which("chromium") or driver.chromium.executable_path
        if not Path(chromium).exists():
            pytest.skip("needs chromium on PATH, or `playwright install chromium`")
        yield driver.chromium.launch(executable_path=chromium, args=[loopback_only])


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


class Tls:
    """The command, in this process so that its libraries load once, on a workspace of the test's own."""

    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys

    def __call__(self, *arguments):
        self._capsys.readouterr()
        code = main([*map(str, arguments)])
        return Outcome(code, *self._capsys.readouterr())

    def add(self, path, name="d"):
        outcome = self("import", path, "--name", name)
        assert outcome.code == 0, outcome.err
        return outcome

    def sql(self, text):
        migrate(self.root)
        return query(Workspace(self.root), text)[1]

    def one(self, text):
        ((value,),) = self.sql(text)
        return value

    def compute(self, experiment, *settings, name="e", dataset="d", topics=()):
        """A run without Dagster's bookkeeping, which takes seconds. Returns each asset's tally."""
        return self.compute_spec(specs(str(experiment), settings, name)[0], dataset, topics)

    def compute_spec(self, spec, dataset="d", topics=()):
        migrate(self.root)
        run = Run(Workspace(self.root), Partition(spec, dataset), topics, os.urandom(8).hex())
        try:
            run.step("metrics")
            return run.tallies()
        finally:
            run.close()


@pytest.fixture
def tls(tmp_path, capsys, monkeypatch):
    # Quotes and glob characters in the path, since views spell it out in SQL.
    root = tmp_path / "it's [a] workspace"
    monkeypatch.setenv("TLS_WORKSPACE", str(root))
    monkeypatch.delenv("TLS_DASK", raising=False)
    monkeypatch.chdir(tmp_path)
    return Tls(root, capsys)
