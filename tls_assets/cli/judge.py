"""The commands that check and train the judge: audit-judge, train-judge and labels."""

from pathlib import Path
from typing import Any

import click

from tls_assets.cli import options
from tls_assets.errors import InputError
from tls_assets.output import csv_text, json_text, records_text, table_text


@click.command("audit-judge")
@click.argument("pairs", type=options.PATH)
@options.topics
@options.settings
@options.as_json
@options.workspace
def audit_judge(
    pairs: Path, topics: tuple[str, ...], settings: tuple[str, ...], as_json: bool, workspace: Path | None
) -> None:
    """Measure the judge, beside plain cosine, on labelled PAIRS: `a` (predicted), `b` (reference) and `same`."""
    from tls_assets.analysis.standalone_judge import Judging, calls_folder
    from tls_assets.metrics.audit import of_topics, read_pairs

    labelled = of_topics(read_pairs(pairs), topics, str(pairs))
    with Judging(settings, calls_folder(workspace)) as judging:
        result = judging.audit(labelled)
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
def train_judge(
    pairs: Path | None,
    experiment: str | None,
    dataset: str | None,
    topics: tuple[str, ...],
    output: Path,
    settings: tuple[str, ...],
    as_json: bool,
    workspace: Path | None,
) -> None:
    """Refit the matcher's head on labelled PAIRS, as audit-judge reads them, and print its cross-validated audit.

    Use the new head with --set judge.head=FILE.
    """
    from tls_assets.analysis.judge_training import stored_verdicts, train
    from tls_assets.metrics.audit import of_topics, read_pairs

    if bool(pairs) == bool(experiment):
        raise InputError("give either a file of labelled pairs, or --verdicts EXPERIMENT")
    labelled = read_pairs(pairs) if pairs else stored_verdicts(workspace, str(experiment), dataset)
    source = str(pairs or experiment)
    result = train(of_topics(labelled, topics, source), source, output, settings, workspace)
    click.echo(json_text(result) if as_json else _audit_report(result, "refitted"))
    click.echo(f"Wrote {output}. Use it with --set judge.head={output}", err=True)


def _audit_report(result: dict[str, Any], name: str) -> str:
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
        f"{result['pairs']} pairs, {result['unknown']} unknown. Best threshold: {result['best_threshold']:.4f}.",
    ]
    if "folds" in result:
        lines.append(f"Each pair was judged by a head that was refitted without its {result['folds_by']}.")
    return "\n".join([*lines, f"signature: {result['signature']}"])


@click.group()
def labels() -> None:
    """Check the judge against a person: export a sheet, import it filled in, and report."""


@labels.command("export")
@click.argument("experiment")
@click.argument("sheet", type=options.PATH)
@options.dataset
@options.workspace
def _export(experiment: str, sheet: Path, dataset: str | None, workspace: Path | None) -> None:
    """Write EXPERIMENT's candidate pairs to the CSV file SHEET, with the column `same` to fill with yes or no."""
    from tls_assets.analysis.labels import SHEET, sheet_rows
    from tls_assets.errors import InputError
    from tls_assets.files import write_whole
    from tls_assets.warehouse.datasets import Datasets
    from tls_assets.warehouse.workspace import Workspace

    if sheet.exists():
        raise InputError(f"{sheet}: exists, and may hold someone's labels. Choose another name")
    opened = Workspace(workspace)
    rows = sheet_rows(opened, experiment, Datasets(opened).choose(dataset))
    # Excel reads UTF-8 only after a byte-order mark.
    write_whole(sheet, (csv_text(SHEET, rows) + "\n").encode("utf-8-sig"))
    click.echo(f"{sheet}: {len(rows)} pairs")


@labels.command("import")
@click.argument("sheet", type=options.PATH)
@click.option("--by", "labeller", required=True, metavar="NAME", help="Who labelled it.")
@options.workspace
def _import(sheet: Path, labeller: str, workspace: Path | None) -> None:
    """Store the labels in SHEET. They apply to every experiment that has the same pairs."""
    from tls_assets.analysis.labels import import_labels
    from tls_assets.warehouse.workspace import Workspace

    counts = import_labels(Workspace(workspace), sheet, labeller)
    click.echo(f"{counts['labelled']} pairs labelled, {counts['blank']} left blank")


@labels.command("report")
@click.argument("experiment")
@options.dataset
@options.table_format
@options.workspace
def _report(experiment: str, dataset: str | None, style: str, workspace: Path | None) -> None:
    """Print each labeller's CE and DACE, summed over tasks, and their agreement with the judge."""
    from tls_assets.analysis.labels import agreement
    from tls_assets.warehouse.datasets import Datasets
    from tls_assets.warehouse.workspace import Workspace

    opened = Workspace(workspace)
    click.echo(records_text(agreement(opened, experiment, Datasets(opened).choose(dataset)), style))
