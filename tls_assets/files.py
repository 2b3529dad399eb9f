"""Hashes, crash-safe writes and the folders that ship with the package."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Location = str | os.PathLike[str]


def digest(value: Any) -> str:
    """Returns a stable 128-bit hash of bytes, or of anything that JSON can hold."""
    data = value if isinstance(value, bytes) else json.dumps(value, sort_keys=True, default=str).encode()
    return hashlib.sha256(data).hexdigest()[:32]


def write_whole(path: Path, data: bytes, *, replace: bool = True, durable: bool = True) -> None:
    """Writes a file so that a reader, or a run after a crash, sees all of it or none of it.

    With `replace=False` the first writer wins, and later ones change nothing. A file that can be made again
    need not be `durable`, which spares the wait for the disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if replace:
            temporary.replace(path)
        else:
            os.link(temporary, path)
    except FileExistsError:
        pass
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def write_json(path: Path, value: Any, *, replace: bool = True) -> None:
    """Writes a value as JSON, whole or not at all."""
    write_whole(path, json.dumps(value, default=str).encode(), replace=replace)


def fingerprint(path: Path) -> str:
    """Hashes the names, sizes and times of a file, or of all files under a folder. It reads no content."""
    if not path.is_dir():
        return digest([str(path), (stat := path.stat()).st_size, stat.st_mtime_ns])
    files, folders = [], [str(path)]
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir():
                    folders.append(entry.path)
                elif entry.is_file():
                    files.append((entry.path, (stat := entry.stat()).st_size, stat.st_mtime_ns))
    return digest(sorted(files))


def content_hash(path: Path) -> str:
    """Hashes the content of a small file, or of a folder of them."""
    files = sorted(each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]
    return digest([[each.relative_to(path).as_posix(), digest(each.read_bytes())] for each in files])


def safe_names(names: Sequence[str]) -> list[str]:
    """Turns names into file names that stay in their folder, and differ even where letter case doesn't count."""
    taken: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"[^\w.-]+", "-", name).strip(".-").encode()[:160].decode(errors="ignore") or "untitled"
        while plain.casefold() in taken:
            plain += f"-{len(taken)}"
        taken[plain.casefold()] = plain
    return list(taken.values())


def shipped(folder: str) -> Path:
    """Finds the folder `sql` or `dagster_home`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def user_cache() -> Path:
    """Returns the folder for what belongs to no workspace, such as converted models."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("TLS_CACHE") or user_cache_path("tls-assets"))
