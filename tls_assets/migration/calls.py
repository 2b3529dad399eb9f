"""Brings the stored calls and models of formats 1 and 2 to format 3. A run that was cut short is taken up again.

In format 3 a call's key leaves out the context, a server that hides its revision is known by its address, and the
context defaults to the model's own. So the calls get new keys, and each model's old identity becomes an alias.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from filelock import FileLock

from tls_assets.files import digest, user_cache, write_json
from tls_assets.llm.cache import CallCache
from tls_assets.llm.identity import Alias
from tls_assets.llm.types import Identity, Request

_HASH = "?" * 32


def migrate_user_cache() -> None:
    """Migrates, once, the calls that commands without a workspace have kept in the user's cache."""
    root = user_cache()
    if (root / "calls").exists() and not (done := root / "calls-migrated").exists():
        with FileLock(root / "migrating.lock"):
            migrate_calls(root, has_results=False)
            done.touch()


def migrate_calls(root: Path, *, has_results: bool = True) -> None:
    """Migrates the folders `calls` and `models` of a workspace, and the lists of calls in its records."""
    sightings = {path.name: Identity(**stored) for path, stored in _read(root, f"models/{_HASH}.json", "revision")}
    recipes = (record["recipe"] for _, record in _read(root, "records/*.json", "recipe"))
    identities = {*sightings.values(), *(Identity(**recipe["model"]) for recipe in recipes if recipe.get("model"))}
    _write_aliases(root / "models", identities, sightings, has_results)
    moved = _copy_answers(root, identities)
    for path, record in _read(root, "records/*.json", "calls"):
        if any(call["call"] in moved for call in record["calls"]):
            calls = [call | {"call": moved.get(call["call"], call["call"])} for call in record["calls"]]
            write_json(path, record | {"calls": calls})
    cache = CallCache(root / "calls")
    for path in [*map(cache.path, moved), *root.glob("models/heir-*.json")]:
        path.unlink()


def _read(root: Path, pattern: str, field: str) -> Iterator[tuple[Path, Any]]:
    """Yields the JSON objects that have a field. Damaged files are left for the workspace to set aside."""
    for path in sorted(root.glob(pattern)):
        with suppress(ValueError):
            if isinstance(stored := json.loads(path.read_bytes()), dict) and stored.get(field):
                yield path, stored


def _write_aliases(folder: Path, identities: set[Identity], sightings: dict[str, Identity], has_results: bool) -> None:
    for model in {replace(each, context=0) for each in identities if each.engine != "matcher"}:
        revision = None if model.revision == "unreported" else model.revision
        # Format 2 noted in an "heir" file which weights it had first seen behind a bare name.
        for each in (each for each in identities if replace(each, context=0) == model):
            for _, heir in _read(folder, f"heir-{digest(asdict(each))}.json", "revision"):
                revision = heir["revision"]
        names = [name for name, seen in sightings.items() if replace(seen, context=0) == model]
        alias = Alias(model, revision, _precisions(model), names, has_results)
        write_json(folder / "aliases" / f"{digest(asdict(model))}.json", asdict(alias), replace=False)


def _precisions(model: Identity) -> list[str]:
    """Lists what `dtype = "auto"` may now choose for a model. Format 1 didn't tell emulated bfloat16, or MPS, apart."""
    if model.engine != "transformers" or not find_spec("torch"):
        return [model.precision]
    from tls_assets.llm.hardware import best_precision, cpu_precision, device

    former = "bfloat16" if device() == "cuda" else cpu_precision()
    return [model.precision, best_precision()] if model.precision == former else [model.precision]


def _copy_answers(root: Path, identities: set[Identity]) -> dict[str, str]:
    """Stores each call under its new key too, and returns the new keys by the old."""
    cache, moved = CallCache(root / "calls"), {}
    by_name: dict[str, list[Identity]] = {}
    for identity in identities:
        by_name.setdefault(str(identity), []).append(identity)
    for path, call in _read(root, "calls/*/*.json", "request"):
        for identity in by_name.get(call.get("model"), []):
            # Format 2 kept failures under keys of their own, which stay as they are.
            if digest([asdict(identity), call["request"]]) != path.stem:
                continue
            key, reply = cache.key(identity, Request(**call["request"])), call["reply"]
            # Format 1 kept them under their requests' keys, where they would stand in an answer's place.
            failed = reply["finish"] != "stop" and not reply["text"][-1:].isspace()
            failed |= not reply["text"].strip() and reply.get("probability") is None
            if not failed:
                write_json(cache.path(key), call | {"call": key}, replace=False)
                # Under two contexts, one request may have had two replies. Lineage must keep each one's own.
                if json.loads(cache.path(key).read_bytes())["reply"] == reply:
                    moved[path.stem] = key
    return moved
