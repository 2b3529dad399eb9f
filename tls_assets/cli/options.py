"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

FORMATS = ("table", "csv", "json", "markdown", "latex")
TIMELINE_FORMATS = ("text", "markdown", "json", "jsonl", "tilse", "csv", "timelinejs", "html", "docx", "xlsx", "review")
PATH = click.Path(path_type=Path)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Combines several options into one decorator, in the order given."""
    return lambda command: reduce(lambda decorated, decorator: decorator(decorated), reversed(decorators), command)


workspace = click.option(
    "--workspace", type=PATH, metavar="DIR", help="The workspace. Default: $TLS_WORKSPACE, or else data/workspace."
)
dataset = click.option("--dataset", metavar="NAME", help="Needed when the workspace has more than one.")
topics = click.option("--topic", "topics", multiple=True, metavar="T", help="Only this topic. May be repeated.")
settings = click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a setting. May be repeated."
)
model = together(
    click.option("--model", metavar="NAME", help="The language model: a server's name for it, a hub name or a folder."),
    click.option("--base-url", metavar="URL", help="The address of an OpenAI-compatible server that has the model."),
)
batch = click.option("--batch", type=PATH, metavar="DIR", help="Ask the model through files in this folder.")
edits = click.option(
    "--edits", type=PATH, metavar="FILE", help="A review page's saved file, an edited sheet, or a table of edits."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
table_format = click.option(
    "--format", "style", type=click.Choice(FORMATS, case_sensitive=False), default="table", show_default=True
)
timeline_format = click.option(
    "--format", "style", type=click.Choice(TIMELINE_FORMATS, case_sensitive=False), default="text", show_default=True
)
timeline_output = together(
    click.option(
        "--output", "-o", type=PATH, help="A file with the format's suffix, or a folder for a file a timeline."
    ),
    click.option("--force", is_flag=True, help="Write over a file that has changed since it was exported."),
)
choice_of_articles = together(
    click.option(
        "--keywords",
        "--keyword",
        multiple=True,
        metavar="WORD",
        help="Take only articles with this word, or with the words of a .json file of topics. May be repeated.",
    ),
    click.option("--query", metavar="TEXT", help="Take only articles that match, as in 'hurricane NOT Dorian'."),
)
reading = together(
    *(
        click.option(f"--{column}-column", metavar="NAME", help=f"The column with each article's {column}.")
        for column in ("date", "text", "title", "url")
    ),
    click.option("--day-first/--month-first", default=None, help="How to read 03/04/2020, if no other date shows."),
    click.option("--timezone", metavar="ZONE", help="Whose calendar days count, as America/New_York or UTC-5."),
    click.option("--encoding", metavar="NAME", help="The files' encoding, as cp1251, if it is not found rightly."),
    click.option("--language", metavar="CODE", help="The articles' language, as de or zh, if it is not found rightly."),
)
