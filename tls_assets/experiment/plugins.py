"""Finds and loads a strategy from a user's own module or package, and hashes its source.

A setting names one as `module:Class`, or by its entry point. A stored experiment adds `@FOLDER` where the module is not
installed, so that the sensor, the UI and Dask's workers find it from any working directory.
"""

import ast
import sys
from dataclasses import dataclass
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from importlib.util import cache_from_source, find_spec, resolve_name
from pathlib import Path
from threading import RLock
from traceback import extract_tb

from tls_assets.errors import InputError
from tls_assets.files import digest
from tls_assets.methods.strategy import Strategy

ENTRY_POINTS = "tls_assets.strategies"
_INSTALLED = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class Plugin:
    """A user's strategy as it was imported."""

    target: str
    """What `load` finds it by again."""
    files: tuple[Path, ...]
    """Its module, and those beside it or in its package that it imports."""
    source: str
    """A hash of those files."""


_IMPORTING = RLock()
_PLUGINS: dict[type[Strategy], Plugin] = {}
_IMPORTED: dict[str, tuple[Path, str]] = {}
"""The file and hash that each module had when it was imported."""


def plugin_of(strategy: Strategy) -> Plugin | None:
    """Returns where a strategy was imported from, or None for a built-in one."""
    return _PLUGINS.get(type(strategy))


def installed() -> dict[str, str]:
    """Maps the name of each installed entry point to its `module:Class`."""
    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=ENTRY_POINTS)}


def with_folder(target: str, folder: Path) -> str:
    """Adds `@FOLDER` to a `module:Class` that isn't installed. It looks in `folder` first, as Python does."""
    if ":" not in target or "@" in target:
        return target
    invalidate_caches()
    for place in (Path(place).resolve() for place in (str(folder), *sys.path)):
        if _module_file(place, target.partition(":")[0]):
            return target if _INSTALLED & set(place.parts) else f"{target}@{place}"
    return target


def load(target: str) -> type[Strategy]:
    """Imports a strategy's class, anew if its source has changed, since a notebook or the sensor outlives an edit."""
    spelled, _, folder = target.partition("@")
    module, _, name = spelled.partition(":")
    if module == "__main__":
        raise InputError(f"{name} must be in a module of its own, so that its source can be hashed and found again")
    # The sensor loads experiments in threads, and an import changes `sys.path` and `sys.modules`.
    with _IMPORTING:
        root = Path(folder) if folder and _module_file(Path(folder), module) else _root(module)
        files = _imported_files(root, module, {})
        hashes = {each: (path, digest(path.read_bytes())) for each, path in files.items()}
        if any(_IMPORTED.get(each) != state for each, state in hashes.items()):
            for each, path in files.items():
                sys.modules.pop(each, None)
                # Python takes a compiled file for current if the source has the same size and second.
                Path(cache_from_source(str(path))).unlink(missing_ok=True)
        kind = getattr(_import(module, root, tuple(files.values())), name, None)
        _IMPORTED.update(hashes)
    if not (isinstance(kind, type) and issubclass(kind, Strategy)):
        raise InputError(f"{files[module]} has no class {name!r} that extends tls_assets.Strategy")
    _PLUGINS[kind] = Plugin(target, tuple(files.values()), digest({each: hash_ for each, (_, hash_) in hashes.items()}))
    return kind


def failure(error: Exception, files: tuple[Path, ...]) -> str:
    """Describes an error in a user's code, with the last of their own lines that it passed through."""
    lines = [
        f"{at.filename}, line {at.lineno}: " for at in extract_tb(error.__traceback__) if Path(at.filename) in files
    ]
    return f"{''.join(lines[-1:])}{type(error).__name__}: {error}"


def _import(module: str, root: Path, files: tuple[Path, ...]) -> object:
    invalidate_caches()
    sys.path.insert(0, str(root))
    try:
        return import_module(module)
    except Exception as error:
        raise InputError(failure(error, files)) from None
    finally:
        # It stays, last, for what the module imports only when it runs.
        sys.path.remove(str(root))
        if str(root) not in sys.path:
            sys.path.append(str(root))


def _root(module: str) -> Path:
    """Finds the folder that holds an importable module's top package."""
    top = module.partition(".")[0]
    spec = top.isidentifier() and (PathFinder.find_spec(top) or find_spec(top))
    for place in (spec.submodule_search_locations or [spec.origin or ""]) if spec else ():
        if _module_file(root := Path(place).parent, module):
            return root
    raise InputError(f"no module {module!r} is installed, in this folder, or beside the experiment's file")


def _module_file(root: Path, module: str) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((path for path in (stem / "__init__.py", Path(f"{stem}.py")) if module and path.is_file()), None)


def _imported_files(root: Path, module: str, found: dict[str, Path]) -> dict[str, Path]:
    """Adds to `found` a module's file, and those under `root` that it imports."""
    if module in found or module.partition(".")[0] == "tls_assets" or not (path := _module_file(root, module)):
        return found
    found[module] = path
    parent = module.rpartition(".")[0]
    names = [parent]
    try:
        for node in ast.walk(ast.parse(path.read_bytes(), path)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                package = module if path.stem == "__init__" else parent
                base = resolve_name("." * node.level + (node.module or ""), package)
                names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    except (SyntaxError, ImportError) as error:
        raise InputError(f"{path}: {error}") from None
    for name in names:
        # Among installed packages, the others are libraries, and no part of the strategy.
        if not _INSTALLED & set(root.parts) or name.partition(".")[0] == module.partition(".")[0]:
            _imported_files(root, name, found)
    return found
