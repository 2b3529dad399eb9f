"""The command that tries a model: check-model."""

from typing import Any

import click

from tls_assets import api
from tls_assets.cli import options
from tls_assets.errors import ModelError
from tls_assets.output import json_text, printable


@click.command("check-model")
@click.argument("experiment", default="fs-llm-tls")
@options.model
@options.settings
@options.as_json
def check_model(as_json: bool, **arguments: Any) -> None:
    """Make a few calls to the generator or judge that is named, and say what works and what to set.

    With neither named, it tries the default generator. It needs no workspace.
    """
    findings = api.check_model(**arguments)
    lines = (printable("{:<10} {:<13} {:<8} {}".format(*finding)) for finding in findings)
    click.echo(json_text([finding._asdict() for finding in findings]) if as_json else "\n".join(lines))
    if failed := [f"{finding.role}: {finding.check}" for finding in findings if finding.outcome == "fails"]:
        raise ModelError(f"the model is not fit for use as it is set up ({'; '.join(failed)})")
