"""Reads timelines: tilse's text, lists of dated lines, tables, JSON in the field's shapes, and our own exports."""

import json
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from tls_assets.corpus.days import Spelling, far_off, parse_period
from tls_assets.corpus.readers.layout import date_line
from tls_assets.corpus.readers.markup import html_text, html_tree, markdown_text
from tls_assets.corpus.readers.spreadsheet import WORKBOOKS, sheet_tables
from tls_assets.corpus.tables import Columns, read_cells, top_rows, with_whole_date
from tls_assets.errors import InputError
from tls_assets.output import from_spreadsheet
from tls_assets.text.decoding import parse_json, read_bytes, read_text, suffix
from tls_assets.timeline import Timeline

log = logging.getLogger(__name__)

REPEATED_DATES = "repeated dates (the later entry is kept, as tilse and news-tls do)"

_RULE = re.compile(r"-{3,}")
_FENCE = re.compile(r"^```\w*\n(.*?)^```", re.M | re.S)
_LISTED = re.compile(r"(?:[-*•] |\d{1,3}[.)] )?[*\[]*(.{4,40}?)[*\]]*(?::[*]* | [-–—] |\t|  |(?<=[*\]]) )\s*(\S.*)")
_SOURCE = re.compile(r"\s*(?:> |- (?:Source|Note): ).*|.* \(\d{4}-\d\d-\d\d\)")
_MARK = re.compile(r"(?: ?\((?:doubtful|edited by a person|no source|source changed|source gone)[^()]*\))+$")
_WRAPPERS = ("timeline", "events", "entries", "chronology", "items", "data")
_COLUMNS = Columns(
    {
        "date": ("date", "event date", "start date", "day", "time", "timestamp", "when", "year"),
        "text": ("text", "summary", "sentence", "sentences", "event", "description", "milestone", "entry", "headline"),
        "timeline": ("timeline",),
    },
    optional=("timeline",),
)


class _Entry(NamedTuple):
    """An entry as its file has it."""

    place: str
    date: Any
    sentences: list[str]


def read_timeline(path: str | PathLike[str]) -> Timeline:
    """Reads the timeline in a file of any supported format, as `{date: [sentence, ...]}`."""
    timelines = read_timelines(Path(path))
    if len(timelines) > 1:
        raise InputError(f"{path}: holds {len(timelines)} timelines where one is expected")
    return timelines[0] if timelines else {}


def read_timelines(path: Path, notes: Counter[str] | None = None, encoding: str | None = None) -> list[Timeline]:
    """Reads every timeline in a file. What was dropped or repaired is counted in `notes`, or else warned of."""
    counted: Counter[str] = Counter() if notes is None else notes
    if suffix(path) in WORKBOOKS:
        _, header, rows = sheet_tables(read_bytes(path), path, _COLUMNS)[0]
        timelines = _from_records([(place, dict(zip(header, row, strict=False))) for place, row in rows], path, counted)
    else:
        timelines = _from_text(read_text(path, encoding), path, counted)
    for timeline in timelines:
        if far := far_off(list(timeline)):
            log.warning(f"{path}: check {', '.join(map(str, far[:5]))}, far from the other dates")
    if notes is None:
        for note, count in counted.items():
            log.warning(f"{path}: {count} {note}")
    return timelines


def _from_text(text: str, path: Path, notes: Counter[str]) -> list[Timeline]:
    """Tells the format by the file's name, or else by what it holds."""
    # A language model's answer is often saved with its code fence, and the chat around that.
    if fenced := _FENCE.search(text):
        text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    lines = text.strip().split("\n")
    if suffix(path) in (".json", ".jsonl") or re.match(r'\s*(?:\{|\[\s*[\[\]{"])', text):
        return _from_json(text, path, notes)
    if suffix(path) in (".csv", ".tsv") or any(_COLUMNS.find(cells) for _, _, cells in top_rows(lines[:5])):
        header, rows = read_cells(text, path, _COLUMNS)
        records = [(f"{path}, line {n}", dict(zip(header[::-1], cells[::-1], strict=True))) for n, cells in rows]
        return _from_records(records, path, notes)
    if not any(map(_date_alone, lines)) and (listed := list(_listed_entries(text, path))):
        return [_timeline(listed, str(path), notes, add_repeats=True)]
    return [parse_tilse(text, path, notes)]


def _timeline(entries: list[_Entry], source: str, notes: Counter[str], *, add_repeats: bool) -> Timeline:
    """Dates the entries. A month or a year stands on its first day."""
    spelling, timeline = Spelling.of((entry.date for entry in entries), source), dict[date, list[str]]()
    for place, written, sentences in entries:
        if period := parse_period(written):
            notes[f"{period[1]}-only dates read as the first day"] += 1
        day = period[0] if period else spelling.day(written, place)
        if day in timeline and not add_repeats:
            notes[REPEATED_DATES] += 1
            del timeline[day]
        timeline.setdefault(day, []).extend(unicodedata.normalize("NFC", sentence) for sentence in sentences)
    return dict(sorted(timeline.items()))


def parse_tilse(text: str, path: Path, notes: Counter[str]) -> Timeline:
    """Parses blocks of a date line and one sentence a line. A rule, the next date or the file's end closes a block."""
    lines = [(n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    blocks: list[_Entry] = []
    closed = True
    for n, line in lines:
        # Within a block, a year alone is a sentence.
        if (written := _date_alone(line)) or (closed and parse_period(line) and blocks):
            blocks.append(_Entry(f"{path}, line {n}", written or line, []))
            closed = False
        elif _RULE.fullmatch(line):
            closed = True
        elif not blocks:
            notes["lines above the first date skipped"] += 1
        elif closed:
            raise InputError(f"{path}, line {n}: expected a date after the rule, found {line[:60]!r}")
        else:
            blocks[-1].sentences.append(line)
    if lines and not blocks:
        raise InputError(f"{path}: no line holds a date, alone or before its entry, so this is no timeline")
    return _timeline(blocks, str(path), notes, add_repeats=False)


def _date_alone(line: str) -> str | None:
    bare = line.strip().strip("[]:#* ")
    period = parse_period(bare)
    return None if bare.endswith(".") else bare if period and period[1] == "month" else date_line(bare)


def _listed_entries(text: str, path: Path) -> Iterator[_Entry]:
    """Parses lines such as "2021-03-01: It sinks.", with the indented lines that go on from them, but no sources."""
    for block in re.finditer(r"^(\S.*)((?:\n[ \t]+\S.*)*)", text, re.M):
        found = _LISTED.fullmatch(block[1].strip())
        if found and (parse_period(found[1]) or date_line(found[1])):
            lines = [found[2], *(line.strip() for line in block[2].split("\n") if not _SOURCE.fullmatch(line))]
            entry = " ".join(filter(None, lines))
            entry = markdown_text(entry) if suffix(path) in (".md", ".markdown") else entry
            yield _Entry(f"{path}, at {found[1]!r}", found[1], [_MARK.sub("", entry)])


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
    if documents and all(
        isinstance(each, dict) and _unwrapped(each) is each and _COLUMNS.find([*each]) for _, each in documents
    ):
        return _from_records(documents, path, notes)
    timelines = [timeline for place, document in documents for timeline in _from_document(document, place, notes)]
    if empty := timelines.count({}):
        notes["empty timelines skipped"] += empty
    return [timeline for timeline in timelines if timeline]


def _unwrapped(document: Any) -> Any:
    """Takes the entries out of an object such as {"title": ..., "timeline": [...]}."""
    inner = (document.get(key) for key in _WRAPPERS) if isinstance(document, dict) else ()
    return next((each for each in inner if isinstance(each, list | dict)), document)


def _from_document(document: Any, place: str, notes: Counter[str]) -> list[Timeline]:
    entries = _unwrapped(_unwrapped(document))
    if isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries):
        return _from_records([(f"{place}, entry {n}", entry) for n, entry in enumerate(entries, 1)], place, notes)
    return [_from_pairs(entries, place, notes)]


def _from_pairs(document: Any, place: str, notes: Counter[str]) -> Timeline:
    pairs = list(document.items()) if isinstance(document, Mapping) else document
    if not isinstance(pairs, list) or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{place}: expected a list of [date, [sentence, ...]] pairs")
    entries = [_Entry(place, written, _sentences(summary, written, place)) for written, summary in pairs]
    return _timeline(entries, place, notes, add_repeats=False)


def _sentences(summary: Any, written: Any, place: str) -> list[str]:
    sentences = [summary] if isinstance(summary, str) else summary
    if not isinstance(sentences, list) or not all(isinstance(sentence, str) for sentence in sentences):
        raise InputError(f"{place}: the entry for {written} should be text, or a list of sentences")
    return sentences


def _from_records(records: Iterable[tuple[str, Any]], source: Path | str, notes: Counter[str]) -> list[Timeline]:
    """Reads rows or objects. A repeated date adds to its entry, and a column `timeline` parts several timelines."""
    timelines = defaultdict(list)
    for place, record in records:
        row = with_whole_date(_timelinejs_event(record) if isinstance(record.get("start_date"), dict) else record)
        found, cells = _COLUMNS.candidates(list(row)), list(row.values())
        if not found["date"] or not found["text"]:
            raise _COLUMNS.missing(place, list(row))
        written, text, name = (next(filter(None, (cells[n] for n in found[key])), "") for key in _COLUMNS.names)
        if written or text:
            lines = (line.strip() for each in _sentences(text, written, place) for line in each.split("\n"))
            timelines[str(name)].append(_Entry(place, written, [from_spreadsheet(line) for line in lines if line]))
        else:
            notes["rows with neither date nor text skipped"] += 1
    # A row that a person added to an exported sheet names no timeline.
    groups = [*timelines.values()] if len(timelines.keys() - {""}) > 1 else [list(chain(*timelines.values()))]
    return [_timeline(entries, str(source), notes, add_repeats=True) for entries in groups]


def _timelinejs_event(event: dict[str, Any]) -> dict[str, Any]:
    """Flattens an event of TimelineJS, whose text is HTML and may end in a list of sources."""
    parts = event["text"] if isinstance(event.get("text"), dict) else {}
    headline, text = (html_text(html_tree(str(parts.get(key) or ""))) for key in ("headline", "text"))
    lines = [line for raw in text.split("\n") if (line := _MARK.sub("", raw)) and not _SOURCE.fullmatch(line)]
    return {"month": "", **event["start_date"], "text": lines or headline, "timeline": event.get("group")}
