"""Writes a timeline as the rows of a sheet, and reads back a sheet, a table of edits or a review page's file."""

import logging
import re
from dataclasses import replace
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import TypeAdapter, ValidationError

from tls_assets.chronology.citing import source_of
from tls_assets.chronology.document import entry_id, short_hash
from tls_assets.chronology.merging import Edits, Stamp, Stamps, source_mark
from tls_assets.corpus.columns import Columns
from tls_assets.corpus.days import AmbiguousDateError, Spelling, parse_period
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.tables import read_tables
from tls_assets.errors import InputError
from tls_assets.output import from_spreadsheet, printable
from tls_assets.period import Period
from tls_assets.text.cleaning import for_reading, repaired
from tls_assets.text.decoding import parse_json, read_bytes, read_text, suffix
from tls_assets.timeline import BY_A_PERSON, CitedTimeline, Entry, Source

log = logging.getLogger(__name__)

Cells = dict[str, str]
"""A row of a sheet, by the names of its columns."""

_NAMES = {
    "date": ("date", "day", "ï»¿date"),
    "text": ("text", "entry", "summary"),
    "sources": ("sources", "source"),
    "urls": ("urls", "url", "link", "links", "address"),
    "note": ("note", "notes", "comment", "comments"),
    "action": ("action", "edit"),
    **{name: (name,) for name in ("timeline", "through", "id", "exported", "marks")},
    "assessment": ("confidence", "doubtful", "alternatives"),
}
_COLUMNS = Columns(_NAMES, optional=tuple(_NAMES)[1:])
_ID_CELL = re.compile(r"[ep]\w+ \d{4}[\d-]* \w+ \w+ (?:keep|pin|drop) \S+")
_EXPORTED_CELL = re.compile(r"\w+ \d{4}-\d\d-\d\d(?: [ep]\w+)+")


def export_hash(entries: list[Entry]) -> str:
    """Hashes what is exported, so that two copies of one export can be told from another export."""
    return short_hash(str([(entry.id, *Stamp.of(entry), *entry.marks) for entry in entries]), 10)


def sheet_rows(timeline: CitedTimeline) -> list[Cells]:
    """Makes a row for each entry. `id` and `exported` show later what a person has changed, and what deleted."""
    entries = list(timeline.entries)
    exported = " ".join([export_hash(entries), str(timeline.covers[0]), *(entry.id for entry in entries)])
    return [
        {
            "date": str(entry.period),
            "text": "\n".join(printable(for_reading(line)) for line in entry.text.splitlines()),
            "sources": "\n".join(source.label for source in entry.sources),
            "urls": "\n".join(source.url for source in entry.sources if source.url),
            "note": entry.note,
            "marks": ", ".join(entry.marks),
            "action": "pin" if entry.status == BY_A_PERSON else "",
            "timeline": timeline.title,
            "through": str(timeline.covers[1]),
            "id": " ".join([entry.id, *Stamp.of(entry)]),
            "exported": exported,
        }
        for entry in entries
    ]


def read_edits(path: Path, reading: Reading, corpus: pl.DataFrame) -> Edits:
    """Reads a file for `--edits`. The sources that a sheet names are looked up among these articles."""
    if suffix(path) in (".json", ".html", ".htm", ".docx"):
        return _read_page_file(path)
    rows, has_ids = _read_rows(path, reading)
    if len(titles := {row["timeline"] for _, row in rows if row["timeline"]}) > 1:
        raise InputError(f"{path}: holds {len(titles)} timelines, and edits are for one. Export it with --topic")
    export, since, *ids = next((row["exported"] for _, row in rows if row["exported"]), f"- {date.min}").split()
    exported: Stamps = dict.fromkeys(ids)
    spelling, entries = _spelling(rows, str(path), reading.day_first), dict[str, Entry]()
    articles = {source_mark(each): each for each in map(source_of, corpus.iter_rows(named=True))}
    # A row that was copied to make a new entry has its original's id, which the one that is unchanged keeps.
    for place, row in sorted(rows, key=lambda each: short_hash(each[1]["text"], 8) not in each[1]["id"]):
        name, *parts = row["id"].split() or [""]
        was = Stamp(*parts) if name else None
        entry = _entry(row, _period(row["date"], was, spelling, place), was, articles, place, has_ids=has_ids)
        if name and name not in entries:
            entry, exported[name] = replace(entry, id=name), was
        if entry.replaces and any(
            e.replaces == entry.replaces and e.dropped != entry.dropped for e in entries.values()
        ):
            raise InputError(f"{place}: {entry.period} is both kept and dropped")
        entries[entry.id] = entry
    ends = [_period(row["through"], None, spelling, place).last for place, row in rows if row["through"]]
    ends = ends or [entry.date for entry in entries.values() if titles]
    places = {row["text"]: n for n, (_, row) in enumerate(rows)}
    ordered = sorted(entries.values(), key=lambda entry: places.get(entry.text, 0))
    return Edits(ordered, str(path), export, exported, (date.fromisoformat(since), max(ends)) if ends else None)


def _read_page_file(path: Path) -> Edits:
    """Reads the file that a review page saves. To hand it in is to keep each entry that it hasn't dropped."""
    content = parse_json(read_text(path), path) if suffix(path) == ".json" else None
    try:
        edits = TypeAdapter(Edits).validate_python(content)
    except ValidationError:
        raise InputError(f"{path}: --edits takes a sheet, or the file that Save writes in a review page") from None
    kept = [each if each.status == BY_A_PERSON else replace(each, status="kept") for each in edits.entries]
    return replace(edits, entries=kept, is_page=True)


def _read_rows(path: Path, reading: Reading) -> tuple[list[tuple[str, Cells]], bool]:
    """Reads each row under our names, with its place, and says whether the file has the column `id`."""
    _, header, placed = read_tables(read_bytes(path), path, _COLUMNS, reading.encoding)[0]
    # A spreadsheet that takes UTF-8 for another encoding garbles every cell, and shows the byte order mark.
    if str(header[0]).startswith("ï»¿"):
        placed = [
            (place, [repaired(cell) if isinstance(cell, str) else cell for cell in cells]) for place, cells in placed
        ]
    found = _COLUMNS.candidates(header)
    for n in sorted(set(range(len(header))).difference(*found.values())):
        if any(str(cells[n]).strip() for _, cells in placed):
            log.warning(printable(f"{path}: the column {header[n]!r} is not read. Remarks go in the column `note`"))
    found |= {name: found[name][:1] for name in ("date", "text", "action")}
    rows = [(place, {name: _cell([cells[n] for n in found[name]]) for name in found}) for place, cells in placed]
    for _, row in rows:
        # A person's own table may number its rows in a column of this name.
        row["id"] = row["id"] if _ID_CELL.fullmatch(row["id"]) else ""
        row["exported"] = row["exported"] if _EXPORTED_CELL.fullmatch(row["exported"]) else ""
    return rows, any(row["id"] for _, row in rows)


def _cell(values: list[Any]) -> str:
    """Joins a row's cells for one of our columns, as lines with single spaces."""
    texts = (str(int(each)) if isinstance(each, float) and each.is_integer() else str(each) for each in values)
    lines = (line for text in texts for line in from_spreadsheet(text).splitlines())
    return "\n".join(" ".join(printable(line).split()) for line in lines if line.strip())


def _spelling(rows: list[tuple[str, Cells]], source: str, day_first: bool | None) -> Spelling:
    """Finds how the dates are written. Where a spreadsheet has rewritten them, those that were exported show it."""
    for _, row in rows:
        if day_first is None and row["id"] and (typed := re.match(r"(\d\d?)[/.-](\d\d?)[/.-]", row["date"])):
            was = Period.parse(row["id"].split()[1]).first
            if was.day != was.month and {was.day, was.month} == {int(typed[1]), int(typed[2])}:
                day_first = int(typed[1]) == was.day
    return Spelling.of((row[name] for _, row in rows for name in ("date", "through")), source, day_first)


def _period(cell: str, was: Stamp | None, spelling: Spelling, place: str) -> Period:
    """Parses a row's date. An exported month or year stays one, even if a spreadsheet has made it a day."""
    exported = Period.parse(was.period) if was else None
    # A spreadsheet takes "July 1992" for a date, and saves it as Jul-92 or as the month's first day.
    if exported and cell == f"{exported.first:%b-%y}":
        return exported
    try:
        period = Period.of(*found) if (found := parse_period(cell)) else Period(spelling.day(cell, place))
    except AmbiguousDateError as error:
        raise InputError(f"{error}, or pass --day-first or --month-first") from None
    return exported if exported and period == Period(exported.first) else period


def _entry(
    row: Cells, period: Period, was: Stamp | None, articles: dict[str, Source], place: str, *, has_ids: bool
) -> Entry:
    """Makes a row's entry. In a table without ids, a row replaces whatever its day had."""
    action, text = row["action"].lower(), row["text"]
    if action not in ("", "pin", "drop"):
        raise InputError(f"{place}: the action should be pin or drop, not {row['action']!r}")
    if not action and not text:
        raise InputError(f"{place}: has neither an action nor a text. Write pin or drop in the column `action`")
    if was and short_hash(repaired(text), 8) == was.text:
        text = repaired(text)
    is_unchanged = was and (was.period, was.text) == (period.isoformat(), short_hash(text, 8))
    # Without ids nothing shows who wrote an exported row, or who put its sources there.
    is_unknown = not has_ids and bool(row["timeline"] or row["through"])
    sources = _sources(row, articles, was.sources.split(".") if was else [])
    return Entry(
        entry_id(period.first, f"{action == 'drop'} {text}", by_a_person=True),
        period.first,
        period.precision,
        text,
        tuple(replace(each, chosen=not each.article_id) if is_unknown else each for each in sources),
        row["note"],
        BY_A_PERSON if action == "pin" or not (is_unchanged or is_unknown) else "kept",
        dropped=action == "drop",
        replaces=None if was or (has_ids and text and action != "drop") else period.first,
    )


def _sources(row: Cells, articles: dict[str, Source], marks: list[str]) -> list[Source]:
    """Turns a row's labels and addresses into sources. Any that was not exported with the row is a person's choice."""
    labels, urls = ({short_hash(line): line for line in row[name].splitlines()} for name in ("sources", "urls"))
    found = []
    for mark in (mark for mark in marks if mark[:4] in labels or mark[4:8] in urls):
        label, url, edition = labels.get(mark[:4]) or urls[mark[4:8]], urls.get(mark[4:8]), mark[8:]
        if edition and (dated := re.fullmatch(r"(.*) \((\d{4}-[01]\d-[0-3]\d)\)", label)):
            # This stands for an article that has changed or gone since the export.
            as_written = Source(dated[1], edition, dated[1], url, date.fromisoformat(dated[2]), (), edition)
        else:
            as_written = Source(label, url=url, chosen=True)
        found.append(articles.get(mark, as_written))
    new_urls = [line for name, line in urls.items() if name not in {mark[4:8] for mark in marks}]
    new_labels = [line for name, line in labels.items() if name not in {mark[:4] for mark in marks}]
    for lines in (new_urls, new_labels):
        for line in list(lines):
            if named := [each for each in (*found, *articles.values()) if line in (each.url, each.label, each.name)]:
                found = [*(each for each in found if each != named[0]), replace(named[0], chosen=True)]
                lines.remove(line)
    typed = (
        Source(label or url, url=url or (label if "://" in label else None), chosen=True)
        for label, url in zip_longest(new_labels, new_urls)
    )
    return [*found, *typed]
