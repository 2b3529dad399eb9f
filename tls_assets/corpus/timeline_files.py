"""Timeline files: tilse text, `timelines.jsonl`, news-tls result files and CSV."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from tls_assets.corpus.days import DATE_SPELLING, Spelling, far_off
from tls_assets.corpus.decoding import parse_json, read_text, suffix
from tls_assets.corpus.tables import Columns, read_table
from tls_assets.errors import InputError
from tls_assets.timeline import Timeline

log = logging.getLogger(__name__)

_RULE = re.compile(r"-{3,}")
_DATE_LINE = re.compile(rf"\[?({DATE_SPELLING}|\d{{4}}[-/.]\d\d?(?:[T ][\d:.+Z-]+)?)\]?:?", re.I)
_MONTH_STAMP = re.compile(r"(\d{4}-\d\d) ?T.*")
_COLUMNS = Columns(
    {
        "date": ("date", "day", "time", "timestamp", "when", "event date"),
        "text": ("text", "summary", "sentence", "event", "description", "milestone", "entry"),
    }
)
REPEATED_DATES = "repeated dates (the later entry is kept, as tilse and news-tls do)"


def read_timeline(path: str | PathLike[str]) -> Timeline:
    """The timeline in a file of any supported format, as `{date: [sentence, ...]}`."""
    timelines = read_timelines(Path(path))
    if len(timelines) > 1:
        raise InputError(f"{path}: holds {len(timelines)} timelines where one is expected")
    return timelines[0] if timelines else {}


def read_timelines(path: Path, notes: Counter[str] | None = None, encoding: str | None = None) -> list[Timeline]:
    """Every timeline in a file. What was dropped or repaired is counted in `notes`, or else warned of."""
    counted: Counter[str] = Counter() if notes is None else notes
    text = read_text(path, encoding)
    first = text.lstrip().partition("\n")[0].strip()
    if suffix(path) in (".json", ".jsonl") or (first.startswith(("[", "{")) and not _DATE_LINE.fullmatch(first)):
        timelines = _from_json(text, path, counted)
    elif suffix(path) in (".csv", ".tsv"):
        rows = [(f"{path}, line {n}", row) for n, row in read_table(text, path, _COLUMNS)]
        timelines = [_from_rows(rows, path, counted)]
    else:
        timelines = [parse_tilse(text, path, counted)]
    for timeline in timelines:
        if far := far_off(list(timeline)):
            listed = ", ".join(map(str, far[:5]))
            log.warning(f"{path}: check {listed}, far from the other dates")
    if notes is None:
        for note, count in counted.items():
            log.warning(f"{path}: {count} {note}")
    return timelines


def _collect(entries: Iterable[tuple[date, list[str]]], notes: Counter[str]) -> Timeline:
    timeline: Timeline = {}
    for day, sentences in entries:
        if day in timeline:
            notes[REPEATED_DATES] += 1
        timeline[day] = sentences
    return dict(sorted(timeline.items()))


def parse_tilse(text: str, path: Path, notes: Counter[str]) -> Timeline:
    """Blocks of a date line and one sentence a line. A rule, the next date or the file's end closes a block."""
    lines = [(n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    dates = {n: found[1] for n, line in lines if (found := _DATE_LINE.fullmatch(line))}
    spelling = Spelling.of(dates.values(), str(path))
    if lines and not dates:
        raise InputError(f"{path}: no line holds a date alone, so this is no timeline in tilse's text format")
    blocks: list[tuple[date, list[str]]] = []
    closed = True
    for n, line in lines:
        if n in dates:
            blocks.append((spelling.day(dates[n], f"{path}, line {n}"), []))
            closed = False
        elif _RULE.fullmatch(line):
            closed = True
        elif not blocks:
            notes["lines above the first date skipped"] += 1
        elif closed:
            raise InputError(f"{path}, line {n}: expected a date after the rule, found {line[:60]!r}")
        else:
            blocks[-1][1].append(line)
    return _collect(blocks, notes)


def _from_json(text: str, path: Path, notes: Counter[str]) -> list[Timeline]:
    try:
        documents = [(str(path), json.loads(text))]
    except (ValueError, RecursionError):
        if suffix(path) == ".json":
            parse_json(text, path)
        lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        documents = [(f"{path}, line {n}", parse_json(line, path, n)) for n, line in lines]
    if len(documents) == 1 and isinstance(whole := documents[0][1], dict) and "results" in whole:
        results = whole["results"]
        if not isinstance(results, list) or not all(isinstance(task, list) and task for task in results):
            raise InputError(f'{path}: "results" should list [scores, date scores, timeline] for each task')
        # Tasks are known by their order alone, so an empty one keeps its place.
        return [_from_pairs(task[-1], f"{path}, result {n}", notes) for n, task in enumerate(results, 1)]
    records = documents
    if len(documents) == 1 and isinstance(whole, list):
        records = [(f"{path}, entry {n}", entry) for n, entry in enumerate(whole, 1)]
    if records and all(isinstance(each, dict) for _, each in records) and _COLUMNS.find(list(records[0][1])):
        return [_from_rows([(place, _row(each, place)) for place, each in records], path, notes)]
    timelines = [_from_pairs(document, place, notes) for place, document in documents]
    if empty := timelines.count({}):
        notes["empty timelines skipped"] += empty
    return [timeline for timeline in timelines if timeline]


def _from_pairs(document: Any, place: str, notes: Counter[str]) -> Timeline:
    pairs = list(document.items()) if isinstance(document, Mapping) else document
    if not isinstance(pairs, list) or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{place}: expected a list of [date, [sentence, ...]] pairs")
    spelling = Spelling.of((stamp for stamp, _ in pairs), place)
    entries = []
    for stamp, summary in pairs:
        if month := _MONTH_STAMP.fullmatch(str(stamp)):
            notes["month-only dates read as the 1st"] += 1
            stamp = f"{month[1]}-01"
        day = spelling.day(stamp, place)
        sentences = [summary] if isinstance(summary, str) else summary
        if not isinstance(sentences, list) or not all(isinstance(sentence, str) for sentence in sentences):
            raise InputError(f"{place}: the entry for {day} should be a list of sentences")
        entries.append((day, sentences))
    return _collect(entries, notes)


def _row(record: dict[str, Any], place: str) -> dict[str, str]:
    if not (found := _COLUMNS.find(list(record))):
        raise _COLUMNS.missing(place, list(record))
    day, text = (list(record.values())[found[name] or 0] for name in ("date", "text"))
    sentences = text if isinstance(text, list) else [text]
    if not all(isinstance(sentence, str) for sentence in sentences):
        raise InputError(f"{place}: the entry for {day} should be text, or a list of sentences")
    return {"date": str(day), "text": "\n".join(sentences)}


def _from_rows(rows: list[tuple[str, dict[str, str]]], path: Path, notes: Counter[str]) -> Timeline:
    """One sentence a row, so here a repeated date adds to its entry."""
    spelling = Spelling.of((row["date"] for _, row in rows), str(path))
    timeline: Timeline = {}
    for place, row in rows:
        if not row["date"] and not row["text"]:
            notes["rows with neither date nor text skipped"] += 1
            continue
        sentences = timeline.setdefault(spelling.day(row["date"], place), [])
        sentences += [line.strip() for line in row["text"].split("\n") if line.strip()]
    return dict(sorted(timeline.items()))
