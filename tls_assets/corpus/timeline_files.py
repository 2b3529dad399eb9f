"""Reads timelines: tilse's text, lists of dated lines, tables, JSON in the field's shapes, and our own exports."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from tls_assets.corpus.columns import Columns, holding, with_whole_date
from tls_assets.corpus.days import Spelling, far_off, is_date, parse_period
from tls_assets.corpus.readers.layout import date_line
from tls_assets.corpus.readers.records import File, Reading
from tls_assets.corpus.tables import delimited_table, read_tables, top_rows
from tls_assets.corpus.workbooks import WORKBOOKS
from tls_assets.errors import InputError
from tls_assets.output import from_spreadsheet
from tls_assets.text.cleaning import repaired
from tls_assets.text.decoding import json_documents, read_bytes, suffix
from tls_assets.text.markup import markdown_text, page_lines, without_markup
from tls_assets.timeline import Timeline

log = logging.getLogger(__name__)

REPEATED_DATES = "repeated dates (the later entry is kept, as tilse and news-tls do)"

_RULE = re.compile(r"-{3,}")
_FENCE = re.compile(r"^```\w*\n(.*?)^```", re.M | re.S)
_BULLET = r"(?:[-*•] |\d{1,3}[.)] )"
_LISTED = re.compile(
    rf"{_BULLET}?[*\[]*(\d{{4}}-\d\d-\d\d|.{{4,40}}?)[*\]]*"
    r"(?::[*]* | [-–—|] |\t|  |(?<=[*\]]) |(?<=\d-\d\d),? )\s*(\S.*)"
)
_SOURCE = re.compile(r"\s*(?:> |- (?:Source|Note): ).*|.* \(\d{4}-\d\d-\d\d\)")
_MARK = re.compile(
    r"(?: ?\((?:doubtful|edited by a person|no source|source changed|source gone)[^()]*\)| \[[\d, ]+\])+$"
)
_WRAPPERS = ("timeline", "events", "entries", "chronology", "items", "data")
_NO_ENTRY = {"Type": "title", "dropped": True, "action": "drop"}
_NAMES = {
    "date": "date, event date, start date, day, time, timestamp, when, start, year",
    "text": "text, summary, sentence, sentences, event, events, description, milestone, entry, content, headline",
    "timeline": "timeline",
}
_COLUMNS = Columns({name: each.split(", ") for name, each in _NAMES.items()}, optional=tuple(_NAMES))

_Entry = tuple[str, Any, list[str]]
"""An entry as its file has it: its place, its date and its sentences."""


def read_timeline(path: str | PathLike[str]) -> Timeline:
    """Reads the timeline in a file of any supported format, as `{date: [sentence, ...]}`."""
    timelines = read_timelines(Path(path))
    if len(timelines) > 1:
        raise InputError(f"{path}: holds {len(timelines)} timelines where one is expected")
    return timelines[0] if timelines else {}


def read_timelines(path: Path, notes: Counter[str] | None = None, encoding: str | None = None) -> list[Timeline]:
    """Reads every timeline in a file. What was dropped or repaired is counted in `notes`, or else warned of."""
    counted: Counter[str] = Counter() if notes is None else notes
    file = File(path, read_bytes(path), Reading(encoding=encoding))
    if suffix(path) in WORKBOOKS:
        timelines = _from_rows(read_tables(file.data, path, _COLUMNS, encoding)[0].mappings(), str(path), counted)
    else:
        timelines = _from_text(_text_of(file), path, counted)
    for far in filter(None, (far_off(list(timeline)) for timeline in timelines)):
        log.warning(f"{path}: check {', '.join(map(str, far[:5]))}, far from the other dates")
    for note, count in counted.items() if notes is None else ():
        log.warning(f"{path}: {count} {note}")
    return timelines


def _text_of(file: File) -> str:
    """Gives the text of a document, without the list of sources that ours have. A review page gives its data."""
    if suffix(file.path) in (".docx", ".rtf"):
        # Imported here, since it brings all readers of articles, and scoring should start quickly.
        from tls_assets.corpus.readers.word import word_paragraphs

        return "\n".join(text for text, _ in word_paragraphs(file) if not re.match(r"\[\d+\]\t", text))
    if suffix(file.path) in (".html", ".htm"):
        data = re.search(r'<script [^<>]*id="exported">([^<]*)', text := file.text())
        return data[1] if data else "\n".join(page_lines(text)[1])
    return file.text()


def _from_text(text: str, path: Path, notes: Counter[str]) -> list[Timeline]:
    """Parses a text's timelines as JSON, a table, a dated list or tilse's format, chosen by its suffix or content."""
    # A language model's answer is often saved with its code fence, and the chat around that.
    if fenced := _FENCE.search(text):
        text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    lines = text.strip().split("\n")
    if suffix(path) in (".json", ".jsonl") or re.match(r'\s*(?:\{|\[\s*[\[\]{"])', text):
        return _from_json(text, path, notes)
    if suffix(path) in (".csv", ".tsv") or any(len(_COLUMNS.find(cells)) > 1 for _, _, cells in top_rows(lines[:5])):
        return _from_rows(delimited_table(text, path, _COLUMNS).mappings(), str(path), notes)
    skipped, alone = Counter[str](), sum(bool(_date_alone(line)) for line in lines)
    listed = list(_listed_entries(text, path, skipped)) if "-" * 32 not in text else []
    if len(listed) > alone and len(listed) >= 2 * alone:
        notes.update(skipped)
        return [_timeline(listed, str(path), notes, add_repeats=True)]
    is_markdown = suffix(path) in (".md", ".markdown")
    return [parse_tilse(re.sub(rf"(?m)^ *{_BULLET}", "", text) if is_markdown else text, path, notes)]


def _timeline(entries: list[_Entry], source: str, notes: Counter[str], *, add_repeats: bool) -> Timeline:
    """Dates the entries. A month or a year stands on its first day."""
    spelling, timeline = Spelling.of((written for _, written, _ in entries), source), dict[date, list[str]]()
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
            blocks.append((f"{path}, line {n}", written or line, []))
            closed = False
        elif _RULE.fullmatch(line):
            closed = True
        elif not blocks:
            notes["lines above the first date skipped"] += 1
        elif closed:
            raise InputError(f"{path}, line {n}: expected a date after the rule, found {line[:60]!r}")
        else:
            blocks[-1][2].append(line)
    if lines and not blocks:
        raise InputError(f"{path}: no line holds a date, alone or before its entry, so this is no timeline")
    return _timeline(blocks, str(path), notes, add_repeats=False)


def _date_alone(line: str) -> str | None:
    bare = line.strip().strip("[]:#* ")
    period = parse_period(bare)
    return None if bare.endswith(".") else bare if period and period[1] == "month" else date_line(bare)


def _listed_entries(text: str, path: Path, notes: Counter[str]) -> Iterator[_Entry]:
    """Parses lines such as "2021-03-01: It sinks.", with the indented lines that go on from them, but no sources."""
    year, text = "", re.sub(rf"(?m)^ {{1,4}}(?={_BULLET}?\d)", "", repaired(text))
    for first, indented in re.findall(r"^(\S.*)((?:\n[ \t]+\S.*)*)", text, re.M):
        label, words = found.groups() if (found := _LISTED.fullmatch(first.strip())) else ("", "")
        # A day or a month without a year is of the year that heads it.
        spellings = (label, f"{label} {year}") if label else ()
        if written := next((each for each in spellings if parse_period(each) or date_line(each)), ""):
            entry = " ".join(
                [words, *(line.strip() for line in indented.split("\n")[1:] if not _SOURCE.fullmatch(line))]
            )
            entry = markdown_text(entry) if suffix(path) in (".md", ".markdown") else entry
            yield f"{path}, at {label!r}", written, [_MARK.sub("", entry)]
        elif heading := re.fullmatch(r"\W*(?:\w+ )?(\d{4})\W*", first):
            year = heading[1]
        elif year or label or re.search(r"\d{4}", first):
            notes["lines that open with no single date skipped"] += 1


def _from_json(text: str, path: Path, notes: Counter[str]) -> list[Timeline]:
    documents = json_documents(text, path)
    if len(documents) == 1 and isinstance(whole := documents[0][1], dict) and "results" in whole:
        results = whole["results"]
        if not isinstance(results, list) or not all(isinstance(task, list) and task for task in results):
            raise InputError(f'{path}: "results" should list [scores, date scores, timeline] for each task')
        # Tasks are known by their order alone, so an empty one keeps its place.
        return [_from_pairs(task[-1], f"{path}, result {n}", notes) for n, task in enumerate(results, 1)]
    if documents and all(_is_entry(each) and _unwrapped(each) is each for _, each in documents):
        return _from_rows(documents, str(path), notes)
    timelines = []
    for place, entries in ((place, _unwrapped(document)) for place, document in documents):
        if isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries):
            timelines += _from_rows([(f"{place}, entry {n}", each) for n, each in enumerate(entries, 1)], place, notes)
        else:
            timelines.append(_from_pairs(entries, place, notes))
    if empty := timelines.count({}):
        notes["empty timelines skipped"] += empty
    return [timeline for timeline in timelines if timeline]


def _is_entry(node: Any) -> bool:
    return isinstance(node, dict) and "date" in _COLUMNS.find(node)


def _unwrapped(node: Any) -> Any:
    """Takes the entries out of objects such as {"title": ..., "timeline": [...]}, and out of a list of one list."""
    if isinstance(node, list) and len(node) == 1 and isinstance(node[0], list) and any(map(_is_entry, node[0])):
        return node[0]
    if not isinstance(node, dict) or any(is_date(key) or parse_period(key) for key in node):
        return node
    # An entry's own list holds only its sentences.
    inner = {key: each for key, each in node.items() if isinstance(each, list | dict) and str not in map(type, each)}
    inner |= {key: each for key, each in node.items() if isinstance(each, dict)}
    key = next((key for key in _WRAPPERS if key in inner), None if _is_entry(node) else next(iter(inner), None))
    return node if key is None else _unwrapped(inner[key])


def _from_pairs(document: Any, place: str, notes: Counter[str]) -> Timeline:
    pairs = list(document.items()) if isinstance(document, dict) else document
    if not isinstance(pairs, list) or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{place}: expected a list of [date, [sentence, ...]] pairs")
    entries = [(place, written, _sentences(summary, written, place)) for written, summary in pairs]
    return _timeline(entries, place, notes, add_repeats=False)


def _sentences(summary: Any, written: Any, place: str) -> list[str]:
    sentences = [summary] if isinstance(summary, str) else summary
    if not isinstance(sentences, list) or not all(isinstance(sentence, str) for sentence in sentences):
        raise InputError(f"{place}: the entry for {written} should be text, or a list of sentences")
    return sentences


def _from_rows(placed: list[tuple[str, Any]], source: str, notes: Counter[str]) -> list[Timeline]:
    """Reads rows or objects. A repeated date adds to its entry, and a column `timeline` parts several timelines."""
    # TimelineJS's sheet has a row for its title slide, and an edited chronology keeps what a person dropped.
    kept = (each for each in placed if not any(each[1].get(key) == value for key, value in _NO_ENTRY.items()))
    placed = [(place, with_whole_date(_flattened(row))) for place, row in kept]
    rows, timelines = [row for _, row in placed], defaultdict(list)
    header = list(dict.fromkeys(chain(*rows)))
    keys = _COLUMNS.keys(header)
    keys["date"] = keys["date"] or holding(is_date, header, rows)[:1]
    worded = holding(lambda cell: " " in str(cell) and not is_date(cell), header, rows)
    keys["text"] = keys["text"] or sorted(worded, key=lambda key: sum(len(str(row.get(key))) for row in rows))[-1:]
    if rows and (lacking := [name for name in ("date", "text") if not keys[name]]):
        raise _COLUMNS.missing(source, header, lacking[0])
    for place, row in placed:
        written, text, name = (next(filter(None, map(row.get, found)), "") for found in keys.values())
        if written or text:
            lines = (repaired(line) for each in _sentences(text, written, place) for line in each.split("\n"))
            timelines[str(name)].append((place, written, [from_spreadsheet(line) for line in lines if line]))
        else:
            notes["rows with neither date nor text skipped"] += 1
    # A row that a person added to an exported sheet names no timeline.
    groups = [*timelines.values()] if len(timelines.keys() - {""}) > 1 else [list(chain(*timelines.values()))]
    return [_timeline(entries, source, notes, add_repeats=True) for entries in groups]


def _flattened(row: dict[str, Any]) -> dict[str, Any]:
    """Flattens an event of TimelineJS, whose date has parts, and whose text is HTML that may end in its sources."""
    parts = row.get("start_date", row.get("date"))
    if not isinstance(parts, dict):
        return row | ({"Text": without_markup(str(row["Text"]))} if "Headline" in row and "Text" in row else {})
    texts = row["text"] if isinstance(row.get("text"), dict) else row
    headline, text = (without_markup(str(texts.get(key) or "")) for key in ("headline", "text"))
    lines = [line for raw in text.split("\n") if (line := _MARK.sub("", raw)) and not _SOURCE.fullmatch(line)]
    return {"month": "", **parts, "text": lines or headline, "timeline": row.get("group")}
