import pytest

from tls_assets.llm import schema
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.prompt import Prompt
from tls_assets.llm.question import Question
from tls_assets.llm.runtime import Runtime
from tls_assets.llm.server import pace
from tls_assets.llm.settings import ModelSettings

_MILESTONE = schema.record(milestone=schema.TEXT)


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    """Each call is a run of its own. The scripted server answers `{"milestone": text}`."""
    monkeypatch.setattr(pace, "_FIRST_PAUSE", 0.005)

    def asking(*texts, shape=_MILESTONE, **settings):
        chosen = ModelSettings(**{"model": "scripted", "base_url": server.url, "retries": 2} | settings)
        runtime, asking.usage = Runtime(tmp_path / "calls"), Usage()
        model = runtime.model(chosen, Identities(tmp_path / "models").of_model(chosen), asking.usage, "test")
        limit = 50 if shape else 1
        try:
            return model.ask([Question(text[:9], Prompt("- $t"), {"t": text}, ("t",), shape, limit) for text in texts])
        finally:
            runtime.close()

    return asking
