"""Turns format 2's followed files of edits, and its held timelines, into chronologies."""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import date

import polars as pl

from tls_assets.chronology.document import entry_id
from tls_assets.chronology.merging import Edits
from tls_assets.errors import TlsError
from tls_assets.pipeline.chronologies import Chronologies, current_timelines, tables_behind
from tls_assets.pipeline.citations import day_entries
from tls_assets.pipeline.registry import Registry
from tls_assets.text.cleaning import for_reading
from tls_assets.timeline import BY_A_PERSON, Entry
from tls_assets.warehouse.damage import stored_files
from tls_assets.warehouse.datasets import Datasets, entered
from tls_assets.warehouse.ledger import read_entry
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.workspace import Workspace


def migrate_chronologies(workspace: Workspace) -> None:
    """Hands in each dataset's files of edits as they were last read, and takes them out of its sources."""
    results = Results(workspace)
    for path in stored_files(workspace.root, "datasets/*.json"):
        with suppress(ValueError):
            stored = json.loads(path.read_bytes())
            if not any("edits" in each for each in stored["parts"]):
                continue
            name, topics = stored["name"], Datasets(workspace).topics(stored["name"])
            files = [(each["part"].pop("edits"), each.pop("edits"), each["shares"]) for each in stored["parts"]]
            for topic in topics.values():
                own = [
                    (file, results.read("edits", content))
                    for file, content, shares in files
                    if content and topic.name in shares
                ]
                known = _unedited_entries(workspace, name, topic.name) if own else {}
                for n, (file, rows) in enumerate(own):
                    edits = _edits(file, rows, [later for _, later in own[n + 1 :]], known)
                    Chronologies(workspace, name).hand_in(topic.name, edits, results.read("corpus", topic.corpus))
            parts = [each for each in stored["parts"] if each["part"]["path"] or each["part"]["references"]]
            workspace.keep_json(path, stored | {"parts": parts, "entered": entered(topics)})


def _edits(file: str, rows: pl.DataFrame, later: list[pl.DataFrame], known: dict[tuple[date, str], Entry]) -> Edits:
    """Reads a stored file of edits. The rows that a `later` sheet left out were deleted by it."""
    ends = [day for each in later for day in each.filter(action="through")["date"]]
    entries, through = [], None
    for day, action, sentences in rows.iter_rows():
        text = "\n".join(sentences)
        if action == "through":
            through = day
        elif action == "drop" or day > max(ends, default=date.min):
            own = known.get((day, " ".join(text.split())))
            status = "kept" if action == "keep" and (own or not known) else BY_A_PERSON
            # The method's own words keep their sources. A person's get only those that state them.
            sources = tuple(replace(each, chosen=True) for each in own.sources) if own else ()
            name = entry_id(day, f"{action == 'drop'} {text}", by_a_person=True)
            entries.append(Entry(name, day, "day", text, sources, "", status, dropped=action == "drop", replaces=day))
    return Edits(entries, file, "-", covers=through and (date.min, through))


def _unedited_entries(workspace: Workspace, dataset: str, topic: str) -> dict[tuple[date, str], Entry]:
    """Collects the entries that any method has made for a topic, by their day and text."""
    found, results = {}, Results(workspace)
    rows = (
        row for path in stored_files(workspace.root, "ledger/timelines/*.parquet") for row in read_entry(path) or ()
    )
    for row in (row for row in rows if (row["dataset"], row["topic"]) == (dataset, topic) and row["key"]):
        with suppress(TlsError):
            for entry in day_entries(tables_behind(results, row)):
                if entry.status != BY_A_PERSON:
                    found[entry.date, " ".join(" ".join(map(for_reading, entry.text.splitlines())).split())] = entry
    return found


def migrate_steady(workspace: Workspace) -> None:
    """Accepts the entries of each timeline that a steady refresh has made."""
    for partition in Registry(workspace).all():
        for row in current_timelines(workspace, partition):
            if "held" in [each["asset"] for each in row["behind"]]:
                with suppress(TlsError):
                    Chronologies(workspace, partition.dataset).accept(row)
