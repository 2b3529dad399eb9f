"""Reads a model's identity and context from its server's list of models."""

import time
from difflib import get_close_matches
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from tls_assets.errors import InputError
from tls_assets.llm.server.connection import Connection, ServerError
from tls_assets.llm.settings import LARGE_CONTEXT, SMALL_CONTEXT, ModelSettings
from tls_assets.llm.types import Identity, Json

_CONTEXT_FIELDS = ("max_model_len", "n_ctx", "context_length", "context_window", "max_context_length")


def served(connection: Connection, retries: int) -> tuple[Identity, bool]:
    """Returns the identity of a server's model, and whether the server lists that model."""
    settings, models = connection.settings, _models(connection, retries)
    name = next((name for name in (settings.model, f"{settings.model}:latest") if name in models), settings.model)
    entry = models.get(name, {})
    if not entry and any(each.get("owned_by") == "llamacpp" for each in models.values()):
        # It would answer to any name. Elsewhere a list proves nothing: Azure's, for one, leaves out deployments.
        raise _no_such_model(settings, models)
    facts = entry | (entry.get("meta") or {})
    revision = entry.get("digest") or entry.get("revision")
    # Ollama is known by giving a name's namespace as its owner. Its names are movable tags.
    if ollama := ":" in name and entry.get("owned_by") == ["library", *name.split("/")][-2]:
        tags = _page(connection, f"{connection.root}/api/tags", retries).get("models") or []
        revision = revision or next((t.get("digest") for t in tags if name in (t.get("name"), t.get("model"))), None)
    elif entry.get("owned_by") == "llamacpp" and facts.get("size"):
        # llama.cpp has no digest, so the name of the file and the size of its weights stand for one.
        properties = _page(connection, f"{connection.root}/props", retries)
        revision = revision or f"{PureWindowsPath(properties.get('model_path') or '').name}:{facts['size']}"
        facts = (properties.get("default_generation_settings") or {}) | facts
    own = next((facts[field] for field in _CONTEXT_FIELDS if isinstance(facts.get(field), int)), None)
    # Ollama cuts a long prompt in silence, so it is taken to have no more than its own default.
    context = settings.context or own or (SMALL_CONTEXT if ollama else LARGE_CONTEXT)
    # Two servers may give one name to different weights, so without a revision the address tells them apart.
    address = f"{settings.server}{urlsplit(str(settings.base_url)).path.removesuffix('/v1')}"
    revision = f"stated:{settings.revision}" if settings.revision else str(revision or f"unreported:{address}")
    # vLLM's id is an alias, and its root is what was loaded.
    model = name if entry.get("root") in (None, name) else f"{name}={entry['root']}"
    return Identity(model, revision, "server", "", min(context, own or context)), bool(entry)


def not_found(connection: Connection, error: ServerError) -> InputError:
    """Explains a 404, which may be about the model or about the address."""
    models = _models(connection, retries=0)
    if models and connection.settings.model not in models:
        return _no_such_model(connection.settings, models)
    return InputError(f"{error}. Check `model`, and `base_url`, which usually ends in /v1")


def _no_such_model(settings: ModelSettings, models: dict[str, Json]) -> InputError:
    offered = ", ".join(get_close_matches(settings.model, models, n=10, cutoff=0))
    return InputError(f"the server at {settings.base_url} has no model {settings.model!r}. It has: {offered}")


def _models(connection: Connection, retries: int) -> dict[str, Json]:
    try:
        return {str(entry["id"]): entry for entry in _page(connection, "/models", retries).get("data") or []}
    except (KeyError, TypeError):
        raise connection.unreadable() from None


def _page(connection: Connection, path: str, retries: int) -> Json:
    """Gets a page. It is empty where the server has no such page, or keeps it from this key."""
    for tried in range(retries + 1):
        try:
            return connection.send(path)
        except ServerError as error:
            if not error.may_pass:
                break
            if tried == retries:
                raise
            time.sleep(min(error.wait or 0.5 * 2**tried, 8))
    return {}
