"""A person's corrections to a timeline: a table of edits, or an exported timeline that was edited and handed back."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from tls_assets.corpus.days import AmbiguousDateError, Spelling
from tls_assets.corpus.decoding import read_bytes, read_text, suffix
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.readers.spreadsheet import WORKBOOKS, sheet_tables
from tls_assets.corpus.tables import Columns, read_table
from tls_assets.errors import InputError
from tls_assets.output import from_spreadsheet

EDITS = pl.Schema({"date": pl.Date(), "action": pl.String(), "sentences": pl.List(pl.String)})
PIN, DROP = "pin", "drop"
KEEP = "keep"
"""A row of a timeline that was handed back: a pin, but a person's only if they changed its text."""
THROUGH = "through"
"""Up to this day, the timeline has no entries but those that the edits list."""

_COLUMNS = Columns(
    {
        "date": ("date", "day"),
        "action": ("action", "edit"),
        "text": ("text", "entry", "summary"),
        "timeline": ("timeline",),
        THROUGH: (THROUGH,),
    },
    optional=("action", "text", "timeline", THROUGH),
)
_Rows = list[tuple[str, dict[str, Any]]]


def _rows(path: Path, reading: Reading) -> _Rows:
    if suffix(path) not in WORKBOOKS:
        return [(f"{path}, line {n}", row) for n, row in read_table(read_text(path, reading.encoding), path, _COLUMNS)]
    _, header, rows = sheet_tables(read_bytes(path), path, _COLUMNS)[0]
    found = (_COLUMNS.find(header) or {}).items()
    return [(place, {name: "" if n is None else row[n] for name, n in found}) for place, row in rows]


def read_edits(path: Path, reading: Reading) -> pl.DataFrame:
    rows = _rows(path, reading)
    if len(timelines := {row["timeline"] for _, row in rows if row["timeline"]}) > 1:
        raise InputError(f"{path}: holds {len(timelines)} timelines, and edits are for one. Export it with --topic")
    spelling = Spelling.of((row[name] for _, row in rows for name in ("date", THROUGH)), str(path), reading.day_first)
    edits: dict[date, tuple[str, list[str]]] = {}
    try:
        for place, row in rows:
            day, (action, sentences) = spelling.day(row["date"], place), _edit(row, place)
            before, earlier = edits.get(day, (action, []))
            if (before == DROP) != (action == DROP):
                raise InputError(f"{place}: {day} is both kept and dropped")
            edits[day] = action, list(dict.fromkeys(earlier + sentences))
        ends = [spelling.day(row[THROUGH], place) for place, row in rows if row[THROUGH]]
    except AmbiguousDateError as error:
        raise InputError(f"{error}, or pass --day-first or --month-first") from None
    ends = ends or [spelling.day(row["date"], place) for place, row in rows if row["timeline"]]
    through = [(max(ends), THROUGH, list[str]())] if ends else []
    return pl.DataFrame([*((day, *edit) for day, edit in sorted(edits.items())), *through], schema=EDITS, orient="row")


def _edit(row: dict[str, Any], place: str) -> tuple[str, list[str]]:
    action = str(row["action"]).strip().lower()
    sentences = [" ".join(line.split()) for line in from_spreadsheet(str(row["text"])).split("\n") if line.strip()]
    if action not in ("", PIN, DROP):
        raise InputError(f"{place}: the action should be pin or drop, not {row['action']!r}")
    if not action and not sentences:
        raise InputError(f"{place}: has neither an action nor a text. Write pin or drop in the column `action`")
    return action or (KEEP if row["timeline"] or row[THROUGH] else PIN), [] if action == DROP else sentences


def combined(files: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A later file overrules an earlier one on the days that it speaks of."""
    edits = pl.DataFrame(schema=EDITS)
    for later in files:
        is_end = pl.col("action") == THROUGH
        through = later.filter(is_end)["date"].max() or date.min
        overruled = pl.col("date").is_in(later.filter(~is_end)["date"].to_list()) & ~is_end
        deleted = (pl.col("date") <= through) & (pl.col("action") != DROP)
        edits = pl.concat([edits.filter(~overruled & ~deleted), later])
    return edits.sort("date", "action")
