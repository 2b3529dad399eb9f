"""The command `changes`, which says what is new in a timeline."""

from pathlib import Path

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
    """List the entries that EXPERIMENT's last run added, dropped, moved or reworded, and what it suggests.

    With LATER it compares the two, as in `tls changes editorial@3f2a editorial`.
    """
    from tls_assets.report.changes import Change, changes_between

    span, rows = changes_between(*api.open_dataset(workspace, dataset), experiment, later, topics)
    click.echo(printable(f"{len(rows)} changes {span}"), err=True)
    if style != "table":
        click.echo(table_text(Change._fields, rows, style))
        return
    several = len({row[:2] for row in rows}) > 1
    for row in rows:
        task = row.topic + ("  " if row.reference is None else f".{row.reference}  ") if several else ""
        entry = f"{row.date}  {row.text}" if row.date else f"{row.earlier_date}  {row.earlier_text}"
        click.echo(printable(f"{task}{row.change:9} {entry}{' [by a person]' if row.by_a_person else ''}"))
        if row.date and row.earlier_date:
            click.echo(printable(f"{'':{len(task)}}{'  was':9} {row.earlier_date}  {row.earlier_text}"))
