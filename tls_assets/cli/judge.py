"""The commands that check and train the judge: audit-judge, train-judge and labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import counted, json_text, records_text, table_text

if TYPE_CHECKING:
    from tls_assets.metrics.audit import Audit


@click.command("audit-judge")
@click.argument("pairs", type=options.PATH)
@options.topics
@options.settings
@options.as_json
@options.workspace
def audit_judge(as_json: bool, **chosen: Any) -> None:
    """Measure the judge, beside plain cosine, on labelled PAIRS: `a` (predicted), `b` (reference) and `same`.

    The matcher weighs the gap between `a_date` and `b_date`, where a pair has them.
    """
    result = api.audit_judge(**chosen)
    click.echo(json_text(result) if as_json else _audit_report(result, "judge"))


@click.command("train-judge")
@click.argument("pairs", type=options.PATH, required=False)
@click.option("--verdicts", "experiment", metavar="EXPERIMENT", help="Learn from its stored verdicts, not from PAIRS.")
@options.dataset
@options.topics
@click.option("--output", "-o", type=options.PATH, default="judge-head.json", show_default=True, metavar="FILE")
@options.settings
@options.as_json
@options.workspace
def train_judge(output: Path, as_json: bool, **chosen: Any) -> None:
    """Refit the matcher's head on labelled PAIRS, as audit-judge reads them, and print its cross-validated audit.

    Use the new head with --set judge.head=FILE.
    """
    result = api.train_judge(output, **chosen)
    click.echo(json_text(result) if as_json else _audit_report(result, "refitted"))
    click.echo(f"Wrote {output}. Use it with --set judge.head={output}", err=True)


def _audit_report(result: "Audit", name: str) -> str:
    """Writes an audit as a table, with `name` for the judge."""
    scorers = {
        f"{name}, threshold {result['threshold']}": result,
        f"{name}, threshold from other topics": result["threshold_from_other_topics"],
        "before refitting": result.get("before"),
        f"cosine, threshold from {result['cosine']['threshold_from']}": result["cosine"],
    }
    columns = ["accuracy", "precision", "recall", "f1", "auc"]
    rows = [[scorer, *(scores.get(column) for column in columns)] for scorer, scores in scorers.items() if scores]
    lines = [
        table_text(["scorer", *columns], rows),
        f"{result['pairs']} pairs, {result['dated']} with dates, {result['unknown']} unknown. "
        f"Best threshold: {result['best_threshold']:.4f}.",
    ]
    if "folds" in result:
        lines.append(f"Each pair was judged by a head that was refitted without its {result['folds_by']}.")
    return "\n".join([*lines, f"signature: {result['signature']}"])


@click.group()
def labels() -> None:
    """Correct the judge: export a sheet of pairs, import it filled in, and report on agreement."""


@labels.command("export")
@click.argument("experiment")
@click.argument("sheet", type=options.PATH)
@click.option("--all", "every_pair", is_flag=True, help="Write every candidate pair.")
@options.dataset
@options.workspace
def _export(experiment: str, sheet: Path, every_pair: bool, dataset: str | None, workspace: Path | None) -> None:
    """Write the pairs of EXPERIMENT that most need reading to the CSV file SHEET. Fill `same` with yes or no."""
    count = api.export_labels(experiment, sheet, dataset, every_pair=every_pair, workspace=workspace)
    click.echo(f"{sheet}: {counted(count, 'pair')}" + ("" if count else ", since none is in doubt. --all gives all"))


@labels.command("import")
@click.argument("sheet", type=options.PATH)
@click.option("--by", "labeller", required=True, metavar="NAME", help="Who labelled it.")
@options.workspace
def _import(sheet: Path, labeller: str, workspace: Path | None) -> None:
    """Store the labels in SHEET. They overrule the judge, so each experiment with those pairs is scored again."""
    labelled, blank = api.import_labels(sheet, labeller, workspace=workspace)
    click.echo(f"{counted(labelled, 'pair')} labelled, {blank} left blank")


@labels.command("report")
@click.argument("experiment")
@options.dataset
@options.table_format
@options.workspace
def _report(experiment: str, dataset: str | None, style: str, workspace: Path | None) -> None:
    """Print each labeller's CE and DACE, summed over tasks, and their agreement with the judge."""
    rows = api.label_agreement(experiment, dataset, workspace=workspace)
    click.echo(records_text([row._asdict() for row in rows], style))
