"""The command that traces a number: explain."""

from itertools import groupby
from typing import Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.output import json_text, printable, records_text
from tls_assets.text.cleaning import for_reading


@click.command()
@click.argument("experiment")
@click.argument("other", required=False)
@options.dataset
@click.option("--metric", default="ar1", show_default=True, help="The leaderboard cell.")
@click.option("--topic", metavar="T", help="Go down to this topic's verdicts and sources.")
@options.as_json
@options.workspace
def explain(as_json: bool, **chosen: Any) -> None:
    """Trace EXPERIMENT's score to its tasks, stages, verdicts and source sentences, or say how OTHER differs.

    EXPERIMENT@RUN is the experiment as an earlier run left it, and so is EXPERIMENT@previous.
    """
    found = api.explain(**chosen)
    if as_json:
        click.echo(json_text(found))
    else:
        click.echo(_difference(found) if chosen["other"] else "\n".join(map(printable, _score(found))))


def _difference(found: dict[str, Any]) -> str:
    """Writes the tables that compare two experiments."""
    stages = [stage | {"why": "; ".join(stage["why"])} for stage in found["stages"]]
    tables = [records_text(rows) for rows in (stages, found["scores"]) if rows]
    sides = (", ".join([f"{side}: {found[side]}", *found[f"{side}_flags"]]) for side in ("first", "second"))
    return "\n\n".join([printable("; ".join(sides)), *tables])


def _score(found: dict[str, Any]) -> list[str]:
    """Writes the lines that trace one score."""
    value = "no score" if found["value"] is None else f"{found['value']:.4f}"
    lines = [f"{found['metric']} of {found['experiment']} on {found['dataset']}: {value}", *found["flags"]]
    if found["changed"]:
        lines.append(f"changed since: {', '.join(found['changed'])}")
    if found["tasks"]:
        lines += [f"signature: {found['signature']}", "", *records_text(found["tasks"]).split("\n")]
    for asset, stages in groupby(found["stages"], lambda stage: stage["asset"]):
        lines += ["", asset, *(f"  {line}" for line in _stage(list(stages)))]
    packages = {f"{name} {version}": None for stage in found["stages"] for name, version in stage["packages"].items()}
    lines += ["", f"packages: {', '.join(packages)}", "", *records_text(found["runs"]).split("\n"), ""]
    if "topic" not in found:
        return [*lines, "Add --topic for a topic's verdicts and source sentences."]
    for (reference, day, text), pairs in groupby(
        found["verdicts"], lambda v: (v["reference"], v["reference_date"], v["reference_text"])
    ):
        lines.append(f"reference {reference}, {day}: {for_reading(text)}")
        for pair in pairs:
            basis = "label" if pair["label"] is not None else f"{pair['probability'] or 0:.3f}"
            verdict = "unknown  " if pair["approved"] is None else f"{'Yes' if pair['approved'] else 'No '} {basis}"
            lines.append(f"  {verdict}  {pair['predicted_date']}: {for_reading(pair['predicted_text'])}")
    for reference, entries in groupby(found["timeline"], lambda entry: entry["reference"]):
        lines += ["", "timeline" + ("" if reference is None else f" for reference {reference}")]
        for entry in entries:
            lines.append(f"{entry['date']} (by {entry['selected_by']}): {for_reading(entry['text'] or '')}")
            for source in entry["sources"]:
                if source["snippet"] != entry["text"]:
                    lines.append(f"  snippet {source['snippet_id']}: {source['snippet']}")
                place = "title" if source["sentence"] is None else f"sentence {source['sentence']}"
                lines.append(
                    f"    {source['article_id']} ({source['published']}), {place}: {for_reading(source['source'])}"
                )
    return lines


def _stage(stages: list[dict[str, Any]]) -> list[str]:
    """Lists a stage's settings, models and prompts, each once, since its topics mostly agree."""
    facts = []
    for stage in stages:
        facts.append(", ".join(f"{name}={value}" for name, value in stage["settings"].items()))
        if stage["model"]:
            facts.append(f"model: {stage['model']}@{stage['model_revision']} ({stage['engine']})")
        if stage["encoder"]:
            facts.append(f"encoder: {stage['encoder']}@{stage['encoder_revision']}")
        facts.append(f"computed in run {stage['computed_in_run']}")
    prompts = dict.fromkeys(stage["prompt"] for stage in stages if stage["prompt"])
    return [*dict.fromkeys(facts), *(f"| {line}" for prompt in prompts for line in prompt.split("\n"))]
