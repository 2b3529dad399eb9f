"""The commands that score and compare timelines: score and compare."""

from typing import Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import json_text, records_text, table_text


@click.command()
@click.argument("prediction", type=options.PATH)
@click.argument("references", type=options.PATH, nargs=-1, required=True, metavar="REFERENCE...")
@click.option("--semantic", is_flag=True, help="Add the semantic-alignment metrics, which run the judge.")
@click.option("--tokenizer", type=click.Choice(["standard", "unicode"]), default="standard", show_default=True)
@click.option("--topic", metavar="NAME", help='What the timelines are about, for the judge: "Jacob Zuma".')
@options.settings
@options.as_json
@options.workspace
def score(as_json: bool, **chosen: Any) -> None:
    """Score a timeline against one or more references: text, JSON, a table, or a file that tls wrote.

    A file of several predictions takes as many references, or a news-tls dataset's folder. A folder of predictions
    takes a folder of references with the same names. Both are averaged over tasks.
    """
    scores = api.score(**chosen)
    click.echo(json_text(scores) if as_json else _report(scores))


@click.command()
@click.argument("experiments", nargs=-1, metavar="[EXPERIMENT]...")
@options.dataset
@click.option(
    "--metric", "metrics", multiple=True, default=["ar1", "ar2", "date_f1"], show_default=True, help="May be repeated."
)
@click.option("--trials", type=click.IntRange(100, 1_000_000), default=10_000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--alpha", type=click.FloatRange(0, 1, min_open=True, max_open=True), default=0.05, show_default=True)
@options.table_format
@options.workspace
def compare(experiments: tuple[str, ...], style: str, **chosen: Any) -> None:
    """Test each pair of experiments (default: all on the dataset) for a difference, by task and by topic.

    EXPERIMENT@RUN is the experiment as an earlier run left it, and so is EXPERIMENT@previous.
    """
    click.echo(records_text(api.compare(*experiments, **chosen).to_dicts(), style))


def _report(scores: dict[str, Any]) -> str:
    """Writes the scores as tables, each with its signature."""
    from tls_assets.metrics.rouge import VARIANTS

    rows = [
        [
            variant + (f" (AR-{n})" if variant == "align+ m:1" else ""),
            f"ROUGE-{n}",
            *scores[variant][f"rouge_{n}"].values(),
        ]
        for variant in (*VARIANTS, "window")
        for n in (1, 2)
    ]
    rows.append(["dates", "Date-F1", *scores["date_f1"].values()])
    parts = [table_text(["variant", "measure", "P", "R", "F"], rows), f"signature: {scores['signature']}"]
    if "tasks" in scores:
        parts.append(f"averaged over {len(scores['tasks'])} tasks")
    if judged := dict(scores.get("semantic", {})):
        signature = judged.pop("signature")
        parts += ["", table_text(["metric", "value"], list(judged.items())), f"signature: {signature}"]
    return "\n".join(parts)
