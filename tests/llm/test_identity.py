import json

import pytest
import services

from tls_assets.errors import InputError, ModelError
from tls_assets.llm.identity import Identities
from tls_assets.llm.settings import DEFAULT_ENCODER, PINNED_REVISIONS, ModelSettings
from tls_assets.llm.types import Identity


@pytest.fixture
def identify(server, tmp_path):
    def identifying(model="scripted", **options):
        return Identities(tmp_path, **options).of_model(ModelSettings(model=model, base_url=server.url))

    return identifying


@pytest.mark.parametrize("name", ["scripted", "someone/scripted", "hf.co/someone/scripted"])
def test_ollama_models_are_known_by_digest_in_any_namespace(server, identify, name):
    for digest in ("a" * 64, "b" * 64):
        services.ollama(server, f"{name}:latest", digest)
        assert identify(name).revision == digest


def test_llama_server_tells_its_file_and_context_and_would_answer_to_any_name(server, identify):
    services.llama_server(server, r"C:\models\b.gguf", context=2048)
    assert identify() == Identity("scripted", "b.gguf:1000", "server", "", 2048)
    with pytest.raises(InputError, match="It has: scripted"):
        identify("other")


@pytest.mark.parametrize(
    ("entry", "setting", "context"),
    [
        ({"max_model_len": 32_768}, None, 32_768),
        ({"max_model_len": 32_768}, 8192, 8192),
        ({"context_length": 2048}, 8192, 2048),
        ({}, None, 100_000),
        ({}, 200_000, 200_000),
        ({"id": "scripted:latest", "owned_by": "library"}, None, 4096),
    ],
)
def test_a_server_s_context_defaults_to_what_it_has(server, tmp_path, entry, setting, context):
    server.pages["/v1/models"] = 200, {"data": [{"id": "scripted"} | entry]}
    settings = ModelSettings(model="scripted", base_url=server.url, context=setting)
    assert Identities(tmp_path).of_model(settings).context == context


@pytest.mark.parametrize(
    ("positions", "setting", "context"), [(2048, None, 2048), (131_072, None, 16_384), (131_072, 50_000, 50_000)]
)
def test_an_embedded_model_s_context_defaults_to_what_it_has(tmp_path, positions, setting, context):
    (tmp_path / "config.json").write_text(json.dumps({"max_position_embeddings": positions}))
    assert (
        Identities(tmp_path / ".seen").of_model(ModelSettings(model=str(tmp_path), context=setting)).context == context
    )


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    """Returns a function that makes a commit to a model on a loopback hub."""
    pytest.importorskip("huggingface_hub", reason="needs the extra [models]")
    monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", server.url.removesuffix("/v1"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "downloads"))

    def commit(sha, files):
        info = {"id": "a/b", "sha": sha, "siblings": [{"rfilename": n, "blobId": blob} for n, blob in files.items()]}
        for path in ("", f"/revision/{sha}"):
            server.pages[f"/api/models/a/b{path}?blobs=true"] = 200, info

    return commit


@pytest.mark.parametrize("changed", ["README.md", "LICENSE.txt", "model.safetensors", "tokenizer.json", "config.json"])
def test_a_hub_commit_is_a_new_model_only_if_it_changes_what_is_loaded(hub, tmp_path, changed):
    files = dict.fromkeys(["README.md", "model.safetensors", "tokenizer.json", "config.json"], "old")
    hub("a" * 40, files)
    assert Identities(tmp_path).of_encoder("a/b").revision == "a" * 40
    hub("b" * 40, files | {changed: "new"})
    assert Identities(tmp_path).of_encoder("a/b").revision == ("a" if changed[0].isupper() else "b") * 40


@pytest.mark.parametrize("status", [401, 403])
def test_a_hub_that_refuses_is_like_one_that_is_down(hub, server, tmp_path, status):
    hub("a" * 40, {"config.json": "old"})
    before = Identities(tmp_path).of_encoder("a/b")
    server.pages = dict.fromkeys(server.pages, services.error(status, "No"))
    assert Identities(tmp_path).of_encoder("a/b") == before
    with pytest.raises(InputError, match="no such model or revision open to you"):
        Identities(tmp_path / "new").of_encoder("a/b")


def test_the_default_encoder_is_pinned(hub, tmp_path):
    assert Identities(tmp_path).of_encoder(DEFAULT_ENCODER).revision == PINNED_REVISIONS[DEFAULT_ENCODER]


def test_a_model_that_is_no_longer_listed_is_not_a_new_one(server, identify):
    before = identify()
    server.pages["/v1/models"] = services.error(401, "No key")
    assert identify() == before
    with pytest.raises(ModelError, match="no longer lists"):
        identify(offline_ok=False)


def test_a_folder_is_known_by_its_files(tmp_path):
    (tmp_path / "m").mkdir()
    revisions = []
    for weights in ("a", "bb", "a"):
        (tmp_path / "m" / "model.safetensors").write_text(weights)
        revisions.append(Identities(tmp_path / "seen").of_encoder(str(tmp_path / "m")).revision)
    assert revisions[0] == revisions[2] != revisions[1]


@pytest.mark.parametrize("damage", [b"", b'{"model": "scr', b"\xff\xfe", b"[]", b'{"model": 1}', b"null"])
def test_damaged_files_are_rebuilt(identify, tmp_path, damage, capsys):
    (folder := tmp_path / "m").mkdir()
    (folder / "model.safetensors").write_text("weights")
    before = identify(), Identities(tmp_path).of_encoder(str(folder))
    whole = {path: path.read_bytes() for path in tmp_path.glob("*.json")}
    for path in whole:
        path.write_bytes(damage)
    assert (identify(), Identities(tmp_path).of_encoder(str(folder))) == before
    assert {path: path.read_bytes() for path in whole} == whole
    assert capsys.readouterr().err.count("is damaged") == len(whole) == 3
