"""Commands about a workspace as a whole: sql, ui, snapshot and gc."""

from pathlib import Path

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import table_text


@click.command()
@click.argument("query")
@options.table_format
@options.workspace
def sql(query: str, style: str, workspace: Path | None) -> None:
    """Query the workspace. `tls sql "SHOW TABLES"` lists its relations."""
    from tls_assets.warehouse.catalogue import query as run_query

    click.echo(table_text(*run_query(api.open_workspace(workspace), query), style))


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@options.workspace
def ui(port: int, workspace: Path | None) -> None:
    """Serve Dagster's web UI on loopback, with the daemon that re-evaluates experiments."""
    from tls_assets.defs.ui import serve

    serve(api.open_workspace(workspace, create=True), port)


@click.command()
@click.argument("file", type=options.PATH, default="snapshot.duckdb")
@options.workspace
def snapshot(file: Path, workspace: Path | None) -> None:
    """Write every relation into FILE, a DuckDB database that needs no workspace."""
    from tls_assets.warehouse import catalogue

    click.echo(f"{file}: {catalogue.snapshot(api.open_workspace(workspace), file)} tables")


@click.command()
@click.option("--delete", is_flag=True, help="Delete. Without this, only say what would go.")
@click.option("--superseded", is_flag=True, help="Keep only current numbers, and not those of earlier runs.")
@click.option(
    "--calls", is_flag=True, help="Also drop model answers that no kept result used, such as an unfinished run's."
)
@options.workspace
def gc(delete: bool, superseded: bool, calls: bool, workspace: Path | None) -> None:
    """Find the files that no kept number depends on."""
    found = api.collect_garbage(delete=delete, superseded=superseded, calls=calls, workspace=workspace)
    rows = [(kind, len(sizes), sum(sizes.values())) for kind, sizes in found.items()]
    click.echo(table_text(["deleted" if delete else "would delete", "files", "bytes"], rows))
    for path in found["damaged files"]:
        click.echo(f"damaged: {path}")
    if not delete:
        click.echo("Nothing was deleted. Add --delete.", err=True)
