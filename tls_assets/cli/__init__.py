"""The command `tls`. Commands import what they need when they run, so that `--help` and `score` start at once."""

import atexit
import gc
import io
import sys
import warnings

import click

from tls_assets import __version__
from tls_assets.cli import articles, changes, experiments, explaining, judge, models, reporting, scoring, workspaces
from tls_assets.errors import TlsError
from tls_assets.privacy import silence_usage_reports


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="tls-assets")
def tls() -> None:
    """Turn news articles into timelines, score them, and trace every number."""


for module in (articles, changes, experiments, explaining, judge, models, reporting, scoring, workspaces):
    for name, command in vars(module).items():
        if isinstance(command, click.Command) and not name.startswith("_"):
            tls.add_command(command)


def _skip_the_last_sweep() -> None:
    """Freezes Python's garbage collector for a faster exit, unless PyTorch is loaded and would then report leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def main(arguments: list[str] | None = None) -> int:
    """Runs the command `tls`, and returns its exit status."""
    silence_usage_reports()
    # What importing Dagster makes all stays. Sweeping it, then and at exit, took a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(_skip_the_last_sweep)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Libraries' warnings are about our code, and nothing that a user can act on.
    with warnings.catch_warnings(action="ignore"):
        try:
            tls.main(arguments, prog_name="tls", standalone_mode=False)
        except click.ClickException as error:
            error.show()
            return error.exit_code
        except BaseException as error:
            return _report(error)
    return 0


def _report(raised: BaseException) -> int:
    """Prints an error's cause, which Dagster may have wrapped many times, and returns the exit status."""
    error: BaseException | None = raised
    # Dagster raises a cause again while handling its wrapper, which closes the chain into a ring.
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        if isinstance(error, TlsError):
            click.echo(f"Error: {error}", err=True)
            return error.exit_code
        if (
            isinstance(error, KeyboardInterrupt | click.Abort)
            or type(error).__name__ == "DagsterExecutionInterruptedError"
            or str(error) == "Query interrupted"  # All that DuckDB leaves of a Ctrl-C.
        ):
            click.echo("\nInterrupted. What was finished is kept: run the same command to go on.", err=True)
            return 1
        if isinstance(error, BrokenPipeError):
            sys.stdout = None
            return 1
        if isinstance(error, OSError) or type(error).__name__ in ("OperationalError", "IOException"):
            click.echo(f"Error: {str(error).splitlines()[0]}", err=True)
            return 1
        error = error.__cause__ or error.__context__
    raise raised
