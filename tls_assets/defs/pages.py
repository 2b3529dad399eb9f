"""An experiment's timelines, verdicts and scores as Markdown, which the UI opens at a click."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from tls_assets.metrics.averaging import HEADLINE, TITLES
from tls_assets.output import markdown_text, table_text
from tls_assets.report.formats import entry_line, markdown_citation
from tls_assets.report.pages import prose
from tls_assets.timeline import CitedTimeline

Row = dict[str, Any]

_MOST_SOURCES = 10
"""The most sources shown for an entry. Every run stores these pages, and an event can have hundreds."""


def _text(text: str | None) -> str:
    return markdown_text(prose(text))


def timeline_page(timeline: CitedTimeline) -> str:
    """Writes a timeline with the sentences that each entry rests on."""

    def blocks() -> Iterator[str]:
        for entry in timeline.entries:
            yield f"**{entry.period}** {entry_line(entry, markdown_text)}"
            sources = entry.sources
            quoted = [
                f"> - {markdown_citation(source)}: “{' '.join(map(_text, source.sentences))}”"
                for source in sources[:_MOST_SOURCES]
            ]
            if len(sources) > _MOST_SOURCES:
                quoted.append(f"> - and {len(sources) - _MOST_SOURCES} more, which `tls export` lists")
            yield "\n".join(quoted)

    return "\n\n".join(blocks()) or "The timeline is empty."


def verdicts_page(verdicts: Sequence[Row]) -> str:
    """Writes one task's verdicts, each under its reference entry."""
    lines = []
    for (day, text), pairs in groupby(verdicts, lambda row: (row["reference_date"], row["reference_text"])):
        lines += ["", f"**Reference, {day}** {_text(text)}", ""]
        for pair in pairs:
            probability = pair["probability"]
            verdict = (
                "unknown" if probability is None else f"{'**Yes**' if pair['approved'] else 'No'}, {probability:.2f}"
            )
            lines.append(f"- {verdict}. {pair['predicted_date']} {_text(pair['predicted_text'])}")
    return "\n".join(lines)


def scores_line(row: Row) -> str:
    """Writes the headline scores of a leaderboard row in one line."""
    return ", ".join(f"{TITLES[metric]} {row[metric]:.3f}" for metric in HEADLINE if row[metric] is not None)


def scores_page(rows: Sequence[Row], *leading: str) -> str:
    """Writes a table of scores, after the `leading` columns."""
    metrics = [metric for metric in HEADLINE if any(row[metric] is not None for row in rows)]
    cells = [[row[column] for column in (*leading, *metrics, "flags")] for row in rows]
    return table_text([*leading, *(TITLES[metric] for metric in metrics), "flags"], cells, "markdown")


def prompt_page(text: str) -> str:
    """Writes a prompt as a block of code that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
