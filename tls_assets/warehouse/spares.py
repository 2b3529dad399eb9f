"""A second copy of each file that no run could make again, such as imported articles and the ledgers.

A spare starts with the hash of the rest, so it is always clear which of the two is damaged.
"""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tls_assets.files import digest, write_whole

log = logging.getLogger(__name__)


_HASH = 32


class Spares:
    """Writes, restores and deletes the files under `root` that have a spare."""

    def __init__(self, root: Path, lock: Callable[[], FileLock]) -> None:
        self._root, self._folder, self._lock = root, root / "spares", lock

    def path(self, original: Path) -> Path:
        """Returns where a file's spare lies."""
        return self._folder / original.relative_to(self._root)

    def keep(self, path: Path, data: bytes) -> None:
        """Writes a file and its spare. The spare comes first, so that a write that is cut short is completed later."""
        with self._lock():
            write_whole(self.path(path), _with_hash(data))
            write_whole(path, data)
            self._stamp(path)

    def discard(self, path: Path) -> None:
        """Deletes a file and its spare."""
        self.path(path).unlink(missing_ok=True)
        path.unlink(missing_ok=True)

    def restore(self, path: Path) -> bool:
        """Makes a file and its spare agree. False if there is no sound spare."""
        spare = self.path(path)
        if not spare.exists():
            return False
        with suppress(FileNotFoundError):
            # After a copy only the times differ, and the workspace may be one that we can't write to.
            if spare.read_bytes() == _with_hash(path.read_bytes()):
                self._stamp(path)
                return True
        with self._lock():
            stored, found = spare.read_bytes(), path.read_bytes() if path.exists() else None
            if not (sound := _with_hash(stored[_HASH:]) == stored):
                if found is None:
                    spare.unlink()
                    log.info(f"{path} is missing, and its spare is damaged.")
                    return False
                write_whole(spare, _with_hash(found))
                log.info(f"{spare} is damaged. It was copied again.")
            elif found != stored[_HASH:]:
                write_whole(path, stored[_HASH:])
                log.info(f"{path} is {'missing' if found is None else 'damaged'}. It was restored from its spare.")
            self._stamp(path)
        return sound

    def restore_all(self, *, thorough: bool = False) -> None:
        """Restores every damaged file. Unless `thorough`, it reads only those whose size or time is off."""
        start = len(str(self._folder))
        for folder, _, names in os.walk(self._folder):
            for name in (name for name in names if not name.endswith(".tmp")):
                original = f"{self._root}{folder[start:]}/{name}"
                if thorough or not _look_alike(original, f"{folder}/{name}"):
                    self.restore(Path(original))

    def _stamp(self, path: Path) -> None:
        written = path.stat()
        with suppress(OSError):
            os.utime(self.path(path), ns=(written.st_atime_ns, written.st_mtime_ns))


def _with_hash(data: bytes) -> bytes:
    return digest(data).encode() + data


def _look_alike(original: str, spare: str) -> bool:
    try:
        a, b = os.stat(original), os.stat(spare)  # noqa: PTH116  Making thousands of paths would take most of the time.
    except FileNotFoundError:
        return False
    return (a.st_size + _HASH, a.st_mtime_ns) == (b.st_size, b.st_mtime_ns)
