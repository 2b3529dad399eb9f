"""Reads a folder of timelines, which holds a file, numbered files or a folder for each topic."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from tls_assets.corpus.timeline_files import read_timelines
from tls_assets.errors import InputError, closest
from tls_assets.files import safe_names
from tls_assets.timeline import Timeline

_SUFFIXES = (".txt", ".json", ".jsonl", ".csv", ".tsv", ".md", ".xlsx")
_NUMBERED = re.compile(r"(.+)[._-]\d+")


def visible(folder: Path) -> list[Path]:
    """Lists a folder's entries in order, without hidden ones."""
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__"))) if folder.is_dir() else []


def entries(folder: Path) -> dict[Path, str]:
    """Lists each file or folder that may hold timelines, with its name."""
    return {
        entry: entry.name if entry.is_dir() else entry.stem
        for entry in visible(folder)
        if entry.is_dir() or (entry.suffix.lower() in _SUFFIXES and entry.stem.lower() != "readme")
    }


def unnumbered(name: str) -> str:
    """Takes a closing number off a name, as in "spill.2"."""
    return numbered[1] if (numbered := _NUMBERED.fullmatch(name)) else name


def file_stems(topics: Iterable[str]) -> dict[str, str]:
    """Names each topic's files, as `tls export` does. A name that a file can have never goes to another topic."""
    ordered = sorted(topics, key=lambda name: (safe_names([name]) != [name], name))
    return dict(zip(ordered, safe_names(ordered), strict=True))


def _loosely(name: str) -> str:
    """Reduces a name, so that "Thai cave", Thai_cave and thai-cave are one, however their accents are stored."""
    return safe_names([unicodedata.normalize("NFC", name).replace("_", " ")])[0].lower()


def files_by_topic(folder: Path, topics: Collection[str], owner: str = "the dataset") -> dict[str, list[Path]]:
    """Finds each topic's files. `owner` says whose topics they are, in the error for a file that fits none."""
    names = {_loosely(name): name for name in topics} | {name.lower(): name for name in topics}
    names |= {stem.lower(): name for name, stem in file_stems(set(topics)).items()}
    files: dict[str, list[Path]] = {}
    for entry, name in entries(folder).items():
        stems = [name.lower(), unnumbered(name).lower()]
        if not (known := [each for each in (*stems, *map(_loosely, stems)) if each in names]):
            raise InputError(f"{entry}: {owner} has no topic of this name. {closest(stems[0], topics)}")
        inside = [entry / "timelines.jsonl"] if (entry / "timelines.jsonl").is_file() else visible(entry)
        files.setdefault(names[known[0]], []).extend(inside if entry.is_dir() else [entry])
    return {name: sorted(paths, key=_in_number_order) for name, paths in files.items()}


def one_for_each(files: Sequence[Path], references: int, folder: Path, topic: str) -> list[Timeline]:
    """Reads a topic's predictions, one for each of its references."""
    timelines = [timeline for file in files for timeline in read_timelines(file) or [{}]]
    if len(timelines) not in (1, references):
        raise InputError(
            f"{folder}: {len(timelines)} timelines for {topic}, which has {references} references. "
            "Give one for all, or one for each"
        )
    return timelines * (references // len(timelines))


def _in_number_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), str(path))
