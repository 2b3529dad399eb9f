"""The command that says what is new: changes."""

from pathlib import Path
from typing import Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import printable, table_text


@click.command()
@click.argument("experiment")
@click.argument("later", required=False)
@options.dataset
@options.topics
@options.table_format
@options.workspace
def changes(
    experiment: str, later: str | None, dataset: str | None, topics: tuple[str, ...], style: str, workspace: Path | None
) -> None:
    """List the entries that EXPERIMENT's last run added, dropped, moved or reworded.

    With LATER it compares the two, as in `tls changes editorial@3f2a editorial`.
    """
    from tls_assets.analysis import changes as found

    span, rows = found.changes_between(*api.open_dataset(workspace, dataset), experiment, later, topics)
    click.echo(printable(f"{len(rows)} changes {span}"), err=True)
    if style != "table":
        click.echo(table_text(found.COLUMNS, rows, style))
        return
    several = len({row[:2] for row in rows}) > 1
    for row in rows:
        click.echo("\n".join(map(printable, _lines(dict(zip(found.COLUMNS, row, strict=True)), several))))


def _lines(row: dict[str, Any], several: bool) -> list[str]:
    task = (row["topic"] + ("" if row["reference"] is None else f".{row['reference']}") + "  ") * several
    day, text = (row["date"], row["text"]) if row["date"] else (row["earlier_date"], row["earlier_text"])
    lines = [f"{task}{row['change']:9} {day}  {text}" + " [by a person]" * row["by_a_person"]]
    if row["date"] and row["earlier_date"]:
        lines.append(f"{' ' * len(task)}{'  was':9} {row['earlier_date']}  {row['earlier_text']}")
    return lines
