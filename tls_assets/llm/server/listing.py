"""What a server says of the model that it serves."""

from contextlib import closing
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import PureWindowsPath
from typing import Any

from tls_assets.errors import InputError
from tls_assets.llm.server.connection import Connection, ServerError
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Identity


@dataclass(frozen=True)
class Served:
    identity: Identity
    by_name: Identity
    """The same without what only llama.cpp's and Ollama's own APIs add, which is how older workspaces know it."""
    listed: bool = True


def served(settings: ModelSettings) -> Served:
    with closing(_connect(settings)) as connection:
        models = _models(connection)
        name = next((name for name in (settings.model, f"{settings.model}:latest") if name in models), None)
        entry = models.get(name or "", {})
        if name is None and any(each.get("owned_by") == "llamacpp" for each in models.values()):
            # It would answer to any name. Elsewhere a list proves nothing: Azure's, for one, leaves out deployments.
            raise _no_such_model(settings, models)
        name = name or settings.model
        reported = entry.get("digest") or entry.get("revision")
        own = reported or _ollama_digest(connection, name, entry) or _llama_file(connection, entry)
    stated = settings.revision and f"stated:{settings.revision}"
    # vLLM's id is an alias, and its root is what was loaded.
    model = name if entry.get("root") in (None, name) else f"{name}={entry['root']}"
    context = min(settings.context or 4096, entry.get("max_model_len") or 10**9)
    known_before = reported or (entry.get("owned_by") == "library" and own)
    by_name = Identity(model, stated or str(known_before or "unreported"), "server", "", context)
    context = min(context, (entry.get("meta") or {}).get("n_ctx") or context)
    return Served(replace(by_name, revision=stated or str(own or "unreported"), context=context), by_name, bool(entry))


def not_found(settings: ModelSettings, error: ServerError) -> InputError:
    """What to say of a 404, which may be about the model or the address."""
    with closing(_connect(settings)) as connection:
        models = _models(connection)
    if models and settings.model not in models:
        return _no_such_model(settings, models)
    return InputError(f"{error}. Check `model`, and `base_url`, which usually ends in /v1")


def _connect(settings: ModelSettings) -> Connection:
    return Connection(settings)


def _no_such_model(settings: ModelSettings, models: dict[str, Any]) -> InputError:
    offered = ", ".join(get_close_matches(settings.model, models, n=10, cutoff=0))
    return InputError(f"the server at {settings.base_url} has no model {settings.model!r}. It has: {offered}")


def _models(connection: Connection) -> dict[str, dict[str, Any]]:
    try:
        return {str(entry["id"]): entry for entry in _if_offered(connection, "/models").get("data") or []}
    except (KeyError, TypeError):
        raise connection.unreadable() from None


def _if_offered(connection: Connection, path: str) -> dict[str, Any]:
    """Empty where the server has no such page, or keeps it from this key."""
    try:
        return connection.send(path)
    except ServerError as error:
        if error.may_pass:
            raise
        return {}


def _ollama_digest(connection: Connection, name: str, entry: dict[str, Any]) -> str | None:
    """Ollama's names are movable tags. It is known by giving a name's namespace as the owner."""
    if ":" not in name or entry.get("owned_by") != ["library", *name.split("/")][-2]:
        return None
    tags = _if_offered(connection, f"{connection.root}/api/tags").get("models") or []
    return next((tag.get("digest") for tag in tags if name in (tag.get("name"), tag.get("model"))), None)


def _llama_file(connection: Connection, entry: dict[str, Any]) -> str | None:
    """llama.cpp has no digest, so the name of the file and the size of its weights stand for one."""
    if entry.get("owned_by") != "llamacpp" or not (size := (entry.get("meta") or {}).get("size")):
        return None
    path = _if_offered(connection, f"{connection.root}/props").get("model_path") or ""
    return f"{PureWindowsPath(path).name}:{size}"  # This class splits on either kind of slash.
