"""Records the questions that each run is asking, so that runs that start together pay for each once."""

import time
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


def is_held(lock: Path) -> bool:
    """Says whether anybody holds a lock."""
    try:
        FileLock(lock).acquire(timeout=0).lock.release()
    except Timeout:
        return True
    return False


class Claims:
    """A folder of claims. Each lists keys, and stands while its lock is held, so a killed run claims nothing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._gate = FileLock(folder / "gate")

    @contextmanager
    def claim(self, keys: Collection[str], waiting: Callable[[], None]) -> Iterator[list[str]]:
        """Claims and yields the keys that no other run has claimed. On exit, waits until a claim on the others ends."""
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{uuid.uuid4().hex}.keys"
        lock = FileLock(path.with_suffix(".lock"))
        try:
            with self._gate:
                held = {other: set(other.read_text().split()).intersection(keys) for other in self._standing()}
                taken = set().union(*held.values())
                own = [key for key in keys if key not in taken]
                path.write_text("\n".join(own))
                lock.acquire()
            yield own
        finally:
            lock.release()
            self._standing()
        while taken and {other for other in held if held[other]} <= self._standing():
            waiting()
            time.sleep(0.1)

    def _standing(self) -> set[Path]:
        """Returns the claims that stand, and clears away those that have ended."""
        with self._gate:
            for path in list(self._folder.glob("*.keys")):
                if not is_held(path.with_suffix(".lock")):
                    path.with_suffix(".lock").unlink(missing_ok=True)
                    path.unlink()
            return set(self._folder.glob("*.keys"))
