"""The call cache: every reply, on disk as it arrives."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from tls_assets.files import digest, write_json, write_whole
from tls_assets.llm.claims import Claims
from tls_assets.llm.types import Identity, Reply, Request

log = logging.getLogger(__name__)

_REPLY = TypeAdapter(Reply)


class CallCache:
    """A folder with one small file for each call, so that processes and machines share it without a lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.claims = Claims(folder / ".claims")

    @staticmethod
    def key(identity: Identity, request: Request) -> str:
        """Returns the key under which a model's answer to a request is stored. The context has no part in it."""
        return digest([identity.model, identity.revision, identity.engine, identity.precision, asdict(request)])

    def path(self, key: str) -> Path:
        """Returns the file of a call."""
        return self._folder / key[:2] / f"{key}.json"

    def get(self, key: str) -> Reply | None:
        """Returns a stored reply, or None where there is none or its file is damaged."""
        try:
            return _REPLY.validate_python(json.loads(self.path(key).read_bytes())["reply"])
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            log.info(f"{self.path(key)} is damaged. The model will be asked again.")
            self.path(key).unlink(missing_ok=True)
            return None

    def put(self, identity: Identity, request: Request, reply: Reply, *, is_answer: bool) -> str:
        """Stores a reply and returns its key. A failure is kept for lineage, under a key that no request looks up."""
        key = self.key(identity, request)
        key = key if is_answer else digest([key, asdict(reply)])
        entry = {"call": key, "model": str(identity), "request": asdict(request), "reply": asdict(reply)}
        write_json(self.path(key), entry)
        return key

    def first_author(self, identity: Identity, asked: str, named: str) -> str:
        """Returns the model that was named by the first reply under an identity. Where this is the first, `named`."""
        path = self._folder / ".authors" / digest([str(identity), asked])
        if not (path.exists() and path.stat().st_size):
            write_whole(path, named.encode(), replace=path.exists())
        return path.read_bytes().decode(errors="replace")
