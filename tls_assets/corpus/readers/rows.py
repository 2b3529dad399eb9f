"""Turns the rows of a table, a frame or a list of objects into records."""

import ast
import io
import json
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import polars as pl

from tls_assets import limits
from tls_assets.corpus.columns import OF_ANOTHER_THING, MissingColumnError, holding, plain, with_whole_date
from tls_assets.corpus.days import day_in_path, is_date
from tls_assets.corpus.readers.layout import SENTENCE_END
from tls_assets.corpus.readers.records import File, Reading, Record
from tls_assets.corpus.tables import read_tables
from tls_assets.errors import InputError
from tls_assets.text.decoding import library_errors

log = logging.getLogger(__name__)

_HOLDS_THE_VALUE = ("paragraphs", "sections", "text", "content", "rendered", "main", "value", "$t", "#text", "$date")
_SENTENCE = re.compile(r"(?:\b[^\W\dA-Z_]+,? ){3}.{0,400}?[.!?…]|[^\W\da-zA-Z_]{4}[。！？]")
_HEADLINE = re.compile(r"(?!.*[.。]$)(?:\S+(?: \S+){1,30}|[^\W\da-zA-Z_]{4,40})")
_ADDRESS = re.compile(r"(?:(?:https?://)?[^/\s]+\.[^/\s]+|https?://[^/\s]+|)[/?]\S+")
_NOT_PUBLICATION = re.compile(
    r"(?i)scrap|crawl|seen|download|fetch|retriev|collect|access|modif|updat|ingest|(?<!up)load|saved|index|added|extract"
)
_NOT_THE_PAGE = re.compile(r"(?i)image|img|thumb|photo|pic|video|icon|logo|author|feed|rss|comment")
_SINGLE_FIELDS = ("date", "rough_date", "title", "url", "id", "outlet")
_SAMPLE, _DEPTH, _SHORTEST_CUT = 200, 3, 80

_Row = dict[str, Any]


def read_table(file: File) -> list[Record]:
    """Gives a record for each row of a text file's table, or of each sheet that holds articles."""
    tables, refusals = [], []
    for table in read_tables(file.data, file.path, file.reading.columns, file.reading.encoding):
        try:
            tables.append(from_mappings(table.mappings(), file.reading, table.place))
        except MissingColumnError as error:
            # A sheet of counts by date may stand beside the articles.
            refusals.append(error)
    if not tables:
        raise refusals[0]
    for refusal in refusals:
        log.info(f"Skipped {refusal}")
    return [record for table in tables for record in table]


def read_parquet(file: File) -> list[Record]:
    """Gives a record for each row of a Parquet file, unless it unpacks past the limit."""
    from pyarrow.parquet import read_metadata

    with library_errors(file.path, "a Parquet file"):
        about = read_metadata(io.BytesIO(file.data))
        size = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        limits.check_size(size + about.num_rows * 8, file.path, unpacked=True)
        frame = pl.read_parquet(file.data)
    # A value that repeats is stored once, so the sizes above can be far too low.
    sizes = (int(column.str.len_bytes().cast(pl.Int64).sum()) for column in frame if column.dtype == pl.String)
    limits.check_size(sum(sizes), file.path, unpacked=True)
    rows = ((f"{file.path}, row {n}", row) for n, row in enumerate(frame.iter_rows(named=True), 1))
    return from_mappings(rows, file.reading, str(file.path))


def from_mappings(rows: Iterable[tuple[str, Any]], reading: Reading, source: str) -> list[Record]:
    """Turns mappings into records. They may differ in their keys, so the columns are chosen from those of all."""
    places, flat = [], []
    for place, row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f'{place}: expected an object such as {{"date": ..., "text": ...}}')
        places.append(place)
        flat.append(with_whole_date(_flattened(row)))
    if not flat:
        return []
    keys = _chosen_columns(flat, reading, source)
    texts = [_with_cuts_marked([row.get(key) for row in flat]) for key in keys["text"] + keys["summary"]]
    rough_source = f"the column {keys['rough_date'][0]!r}" if keys["rough_date"] else ""

    def cells(row: _Row) -> _Row:
        filled = {name: [row[key] for key in keys[name] if row.get(key) not in (None, "")] for name in _SINGLE_FIELDS}
        return {name: values[0] for name, values in filled.items() if values}

    return [
        Record(place, texts=[column[n] for column in texts], rough_source=rough_source, **cells(flat[n]))
        for n, place in enumerate(places)
    ]


def _flattened(row: Mapping[Any, Any], depth: int = _DEPTH) -> _Row:
    """Brings nested fields to the top, under names such as `fields.bodyText`."""
    row = {key: _parsed(value) for key, value in row.items()}
    flat = {str(key): _unwrapped(value, depth) for key, value in row.items()}
    for key, inner in row.items():
        if depth and isinstance(inner, Mapping):
            flat |= {f"{key}.{name}": value for name, value in _flattened(inner, depth - 1).items()}
    return flat


def _parsed(cell: Any) -> Any:
    """Parses a cell that holds a list, an object or bytes, which scrapers save as Python would print them."""
    if isinstance(cell, str) and re.match(r"""[\[{b]['"]""", cell) and len(cell) < limits.ARTICLE_CHARACTERS:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return value.decode() if isinstance(value := parse(cell), bytes) else value
    return cell


def _unwrapped(value: Any, depth: int) -> Any:
    """Takes a value out of a wrapper such as `{"rendered": ...}`, or joins its sections and paragraphs."""
    if isinstance(value, Mapping):
        key = next((key for key in _HOLDS_THE_VALUE if key in value), None)
        return _unwrapped(value[key], depth - 1) if key and depth else None
    if isinstance(value, list | tuple):
        parts = (_unwrapped(part, depth) for part in value if not isinstance(part, list | tuple))
        return "\n\n".join(part for part in parts if isinstance(part, str))
    return value


def _chosen_columns(rows: list[_Row], reading: Reading, source: str) -> dict[str, list[str]]:
    """Lists the columns that may hold each field of a record, best first. Where no name tells, the cells do."""
    header, columns = list(dict.fromkeys(key for row in rows for key in row)), reading.columns
    keys, sample = columns.keys(header), rows[:: -(-len(rows) // _SAMPLE)]
    if not all(keys[name] or name in columns.optional for name in keys):
        raise columns.missing(source, header)
    known = {key for found in keys.values() for key in found}
    others = [key for key in header if key not in known and not OF_ANOTHER_THING.search(key)]
    if not reading.url_column:
        unnamed = [key for key in others + keys["outlet"] if not _NOT_THE_PAGE.search(key)]
        addresses = holding(lambda cell: _ADDRESS.fullmatch(str(cell)), keys["url"] + unnamed, sample)
        keys["url"] = list(dict.fromkeys(addresses[:1] + keys["url"]))
    keys["rough_date"] = []
    if not reading.date_column:
        dates = keys["date"] + holding(is_date, others, sample)
        # GDELT's "seendate" lies within minutes of publication.
        keys["rough_date"] = [key for key in dates if _NOT_PUBLICATION.search(key) and plain(key) != "seendate"]
        stated = [key for key in dates if key not in keys["rough_date"]]
        # A column "time" may hold only the clock, and "day" only the weekday.
        usable = holding(lambda cell: is_date(cell) or re.fullmatch(r"[\d.]{5,}", str(cell)), stated, sample)
        keys["date"] = [key for key in usable or stated if key not in others] or usable[:1]
    if not (keys["date"] or keys["rough_date"] or holding(day_in_path, keys["url"], sample)):
        raise columns.missing(source, header)
    keys["title"] = keys["title"] or [key for key in others if plain(key).endswith(("headline", "title"))][:1]
    chosen = {*known, *keys["title"]}
    if reading.text_column:
        keys["summary"] = []
    else:
        keys["text"] += _unnamed_text([key for key in others if key not in chosen], keys, sample)
    # Where even the date has a name that we don't know, so may the headline.
    if not keys["title"] and set(keys["date"]) - known:
        short = holding(lambda cell: _HEADLINE.fullmatch(str(cell)) and not is_date(cell), others, sample)
        lengths = {
            key: sum(map(len, {str(row.get(key)) for row in sample})) for key in short if key not in keys["text"]
        }
        keys["title"] = sorted(lengths, key=lengths.__getitem__)[-1:]
    if not (keys["text"] or keys["summary"] or keys["title"]):
        raise columns.missing(source, header, "text")
    for name, what in (("date", "dates"), ("title", "headlines"), ("text", "text")):
        for key in set(keys[name]) - chosen:
            log.warning(f"{source}: took the {what} from {key!r}. To choose, pass --{name}-column")
    return keys


def _unnamed_text(others: list[str], keys: dict[str, list[str]], rows: list[_Row]) -> list[str]:
    """Finds the column that holds the most prose, where none that is named like a text holds whole sentences."""

    def prose(key: str) -> int:
        # Distinct values only: a copyright notice is a sentence too.
        found = {value for row in rows if isinstance(value := row.get(key), str) and _SENTENCE.search(value[:2000])}
        found = {value for value in found if not value.endswith(("…", "...", "]"))}
        return sum(map(len, found)) if 3 * len(found) >= len(rows) else 0

    if not others or any(map(prose, keys["text"])):
        return []
    best = max(others, key=prose)
    return [best] if prose(best) > max(map(prose, keys["summary"] + keys["title"]), default=0) else []


def _with_cuts_marked(column: list[Any]) -> list[Any]:
    """Adds an ellipsis to texts that seem cut to a fixed length: two or more of the longest that end mid-sentence."""
    texts = {value for value in column if isinstance(value, str)}
    longest = max(map(len, texts), default=0)
    cut = {text for text in texts if len(text) >= longest - 1 and not SENTENCE_END.search(text[-3:])}
    cut = {text for text in cut if not text.endswith(("…", "]", ">"))}
    if longest < _SHORTEST_CUT or len(cut) < 2:
        return column
    return [f"{value}…" if isinstance(value, str) and value in cut else value for value in column]
