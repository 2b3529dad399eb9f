"""The call cache, which stores every reply on disk as it arrives."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from tls_assets.files import digest, write_json, write_whole
from tls_assets.llm.claims import Claims
from tls_assets.llm.types import Identity, Reply, Request

log = logging.getLogger(__name__)

T = TypeVar("T")

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def remembered(path: Path, kind: type[T]) -> T | None:
    """Reads a JSON file that can be made again. Returns None where it is missing, or is damaged and so removed."""
    try:
        return _adapter(kind).validate_python(json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except ValueError:
        log.info(f"{path} is damaged. What it held will be asked for again.")
        path.unlink(missing_ok=True)
        return None


@dataclass
class _Call:
    reply: Reply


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
        call = remembered(self.path(key), _Call)
        return call.reply if call else None

    def put(self, identity: Identity, request: Request, reply: Reply, *, is_answer: bool) -> str:
        """Stores a reply and returns its key. A failure is kept for lineage, under a key that no request looks up."""
        key = self.key(identity, request)
        key = key if is_answer else digest([key, asdict(reply)])
        entry = {"call": key, "model": str(identity), "request": asdict(request), "reply": asdict(reply)}
        write_json(self.path(key), entry)
        return key

    def first_author(self, identity: Identity, asked: str, named: str) -> str:
        """Returns the model name in the first reply under this identity, storing `named` if there is none yet."""
        path = self._folder / ".authors" / digest([str(identity), asked])
        if not (path.exists() and path.stat().st_size):
            write_whole(path, named.encode(), replace=path.exists())
        return path.read_bytes().decode(errors="replace")
