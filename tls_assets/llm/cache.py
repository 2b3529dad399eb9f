"""Every answer, on disk as it arrives. One small file each, so that processes and machines share it without a lock."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from tls_assets.files import digest, write_json
from tls_assets.llm.claims import Claims
from tls_assets.llm.types import Identity, Reply, Request

log = logging.getLogger(__name__)

_REPLY = TypeAdapter(Reply)


class CallCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.claims = Claims(folder / ".claims")

    @staticmethod
    def key(identity: Identity, request: Request) -> str:
        return digest([asdict(identity), asdict(request)])

    def path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key}.json"

    def get(self, key: str) -> Reply | None:
        try:
            return _REPLY.validate_python(json.loads(self.path(key).read_bytes())["reply"])
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            log.info(f"{self.path(key)} is damaged. The model will be asked again.")
            self.path(key).unlink(missing_ok=True)
            return None

    def put(self, identity: Identity, request: Request, reply: Reply, *, is_answer: bool) -> str:
        """Returns its key. A failure is kept for lineage, but under a key of its own that no request looks up."""
        key = self.key(identity, request)
        key = key if is_answer else digest([key, asdict(reply)])
        entry = {"call": key, "model": str(identity), "request": asdict(request), "reply": asdict(reply)}
        # Older workspaces hold failures under their requests' keys, and an answer takes such a one's place.
        write_json(self.path(key), entry)
        return key
