"""Writes timelines in each output format."""

import html
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from textwrap import fill, shorten

from tls_assets.chronology.sheets import sheet_rows
from tls_assets.errors import InputError
from tls_assets.output import csv_text, json_text, markdown_text, printable
from tls_assets.report import office
from tls_assets.report.pages import entry_text, prose_date, render, web_address
from tls_assets.report.review import review_page
from tls_assets.timeline import BY_A_PERSON, CitedTimeline, Entry, Source

Timelines = Sequence[CitedTimeline]

_NAMED_IN_TEXT, _HEADLINE_LETTERS = 3, 60
_SOURCE_KEYS = ("article_id", "title", "url", "published", "sentences", "name", "change")
_CSV_COLUMNS = ("date", "text", "sources", "urls", "note", "marks", "timeline", "action", "through", "id", "exported")


def entry_line(entry: Entry, escape: Callable[[str], str] = str) -> str:
    """Returns an entry's text, followed by its marks in brackets."""
    is_doubtful = entry.assessment and entry.assessment.doubtful and entry.status in ("proposed", "held")
    marks = ["doubtful", *entry.marks] if is_doubtful else entry.marks
    return " ".join([escape(entry_text(entry)), *(f"({mark})" for mark in marks)])


def _text(timelines: Timelines) -> str:
    blocks, indent = [], " " * 12
    for timeline in timelines:
        blocks += [printable(timeline.title).upper()] if len(timelines) > 1 else []
        for entry in timeline.entries:
            below = [f"{source.label} {source.url or ''}".strip() for source in entry.sources[:_NAMED_IN_TEXT]]
            below += [f"and {more} more"] if (more := len(entry.sources) - len(below)) else []
            below += [f"Note: {entry.note}"] if entry.note else []
            line = f"{entry.period!s:10}  {entry_line(entry)}"
            wrapped = fill(line, 110, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
            blocks.append("\n".join([wrapped, *(f"{indent}> {printable(each)}" for each in below)]))
    return "\n\n".join(blocks)


def markdown_citation(source: Source) -> str:
    """Returns a source as a Markdown link, or as text if its address is not on the web."""
    if url := web_address(source.url):
        return f"[{markdown_text(source.label)}]({url.replace('(', '%28').replace(')', '%29')})"
    return markdown_text(f"{source.label} {_without_script(source).url or ''}".strip())


def _without_script(source: Source) -> Source:
    """Leaves out an address that is a script, for formats that another program turns into a page."""
    return replace(source, url=None) if re.match(r"\W*(?:\w+script|data):", source.url or "", re.I) else source


def _markdown(timelines: Timelines) -> str:
    lines = []
    for timeline in timelines:
        lines += ["", f"# {markdown_text(timeline.title)}", ""]
        for entry in timeline.entries:
            lines.append(f"- **{entry.period}** {entry_line(entry, markdown_text)}")
            lines += [f"  - Source: {markdown_citation(source)}" for source in entry.sources]
            lines += [f"  - Note: {markdown_text(entry.note)}"] if entry.note else []
    return "\n".join(lines[1:])


def _json(timelines: Timelines) -> str:
    return json_text(
        [
            {
                "timeline": timeline.title,
                "date": entry.period.isoformat(),
                "when": prose_date(entry.period),
                "text": entry_text(entry),
                "sources": [{key: getattr(source, key) for key in _SOURCE_KEYS} for source in entry.sources],
                "note": entry.note,
                "edited": entry.status == BY_A_PERSON,
                "marks": entry.marks,
                **(asdict(entry.assessment) if entry.assessment else {}),
            }
            for timeline in timelines
            for entry in timeline.entries
        ]
    )


def _jsonl(timelines: Timelines) -> str:
    return "\n".join(json.dumps([[f"{day}T00:00:00", texts] for day, texts in each.items()]) for each in timelines)


def _tilse(timelines: Timelines) -> str:
    return "\n".join("\n".join([str(day), *map(printable, texts), "-" * 32]) for day, texts in timelines[0].items())


def _csv(timelines: Timelines) -> str:
    rows, is_assessed = [], any(timeline.assessments for timeline in timelines)
    for timeline in timelines:
        for entry, cells in zip(timeline.entries, sheet_rows(timeline), strict=True):
            own = entry.assessment
            assessed = [own.confidence, str(own.doubtful).lower(), "\n".join(own.alternatives)] if own else [None] * 3
            rows.append([*(cells[name] for name in _CSV_COLUMNS), *(assessed if is_assessed else ())])
    header = [*_CSV_COLUMNS, *(("confidence", "doubtful", "alternatives") if is_assessed else ())]
    # Without a byte order mark, Excel takes UTF-8 for the system's own encoding.
    return "\ufeff" + csv_text(header, rows)


def _timelinejs(timelines: Timelines) -> str:
    events = [
        _slide(entry) | ({"group": html.escape(timeline.title)} if len(timelines) > 1 else {})
        for timeline in timelines
        for entry in timeline.entries
    ]
    title = html.escape(timelines[0].title if len(timelines) == 1 else "Timelines")
    return json_text({"title": {"text": {"headline": title}}, "events": events})


def _slide(entry: Entry) -> dict[str, object]:
    """Makes one of TimelineJS's events, whose headline and text are HTML."""
    start = dict(zip(("year", "month", "day"), map(int, entry.period.isoformat().split("-")), strict=False))
    text = render("slide.html", entry=entry, sources=[*map(_without_script, entry.sources)])
    return {"start_date": start, "text": {"headline": html.escape(_headline(entry_text(entry))), "text": text}}


def _headline(text: str) -> str:
    """Shortens a text at the end of a word, or anywhere in a script that has no spaces."""
    short = shorten(text, _HEADLINE_LETTERS, placeholder="…")
    return f"{text[: _HEADLINE_LETTERS // 2]}…" if short == "…" else short


def _html(timelines: Timelines) -> str:
    from tls_assets.report.charts import coverage

    charts = []
    for n, timeline in enumerate(timelines, 1):
        read = timeline.tables["snippets"].unique("article_id")["published"] if "snippets" in timeline.tables else ()
        dots = [(entry.date, f"#t{n}-{entry.date}") for entry in timeline.entries]
        charts.append(coverage(timeline.title, Counter(read), dots) if dots else None)
    return render("timelines.html", timelines=timelines, charts=charts)


FORMATS: dict[str, Callable[[Timelines], str | bytes]] = {
    "text": _text,
    "markdown": _markdown,
    "json": _json,
    "jsonl": _jsonl,
    "tilse": _tilse,
    "csv": _csv,
    "timelinejs": _timelinejs,
    "html": _html,
    "review": lambda timelines: review_page(timelines[0]),
    "docx": office.word_document,
    "xlsx": office.workbook,
}


def formatted(timelines: Timelines, style: str) -> bytes:
    """Returns the file that holds these timelines in one of the formats."""
    if style in ("tilse", "review") and len(timelines) > 1:
        raise InputError(f"{style}'s format holds one timeline, and there are {len(timelines)}. Add --output DIR")
    content = FORMATS[style](timelines)
    return content if isinstance(content, bytes) else f"{content}\n".encode()
