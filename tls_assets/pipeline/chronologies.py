"""Stores the versions of a dataset's chronologies: a person's for each topic, and those that `--steady` holds."""

import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from tls_assets.chronology.document import Chronology
from tls_assets.chronology.merging import Edits, Stamp, Stamps, next_version
from tls_assets.output import counted, printable
from tls_assets.pipeline.citations import Tables, day_entries, events
from tls_assets.pipeline.graph import Decided, Holder
from tls_assets.pipeline.registry import Partition
from tls_assets.timeline import BY_A_PERSON
from tls_assets.warehouse.ledger import CHRONOLOGIES, Ledger, Row, StageLedger
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.topics import StoredTopic
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


def current_timelines(workspace: Workspace, partition: Partition) -> list[Row]:
    """Lists the ledger's rows of an experiment's current timelines."""
    ledger = StageLedger(workspace, "timelines", partition.spec.name, partition.dataset)
    return [row for rows in ledger.current().values() for row in rows]


def tables_behind(results: Results, row: Row) -> Tables:
    """Reads the timeline in a ledger's row, and the tables that its sources come from."""
    wanted = (each for each in row["behind"] if each["asset"] in ("corpus", "snippets", "milestones", "timelines"))
    return {each["asset"]: results.read(each["asset"], each["content"]) for each in wanted}


class Chronologies:
    """One dataset's chronologies. A version is never changed or deleted."""

    def __init__(self, workspace: Workspace, dataset: str) -> None:
        self._workspace, self._dataset, self._results = workspace, dataset, Results(workspace)
        self._ledger = Ledger(workspace, "chronologies", CHRONOLOGIES, dataset)

    def _rows(self) -> list[Row]:
        return [row for rows in self._ledger.newest_first() for row in rows]

    def newest(self, experiment: str | None = None) -> Decided:
        """Returns the content of each topic's newest chronology, and of those that are held for this experiment."""
        own = (row for row in reversed(self._rows()) if row["experiment"] in (None, experiment))
        found = {Holder(row["topic"], row["experiment"] is not None, row["reference"]): row["content"] for row in own}
        return {holder: content for holder, content in found.items() if content}

    def _read(self, holder: Holder, experiment: str | None = None) -> Chronology:
        content = self.newest(experiment).get(holder)
        return Chronology.of(self._results.read(holder.input, content) if content else None)

    def _store(self, holder: Holder, chronology: Chronology | None, **columns: str) -> None:
        content = chronology and self._results.put(holder.input, chronology.table())
        task = {"dataset": self._dataset, "topic": holder.topic, "reference": holder.reference, "content": content}
        self._ledger.append([dict.fromkeys(CHRONOLOGIES) | task | columns])

    def hand_in(self, topic: str, edits: Edits, corpus: pl.DataFrame) -> None:
        """Stores the next version of a topic's chronology, with what a person's file changes."""
        with self._workspace.lock("chronologies"):
            before, last = self._read(Holder(topic)), self._last_handed_in(topic, edits)
            after = next_version(before, edits, corpus, last)
            if after != before or last != edits.stamps:
                stamps = json.dumps(edits.stamps)
                self._store(Holder(topic), after, origin=edits.origin, export=edits.export, stamps=stamps)
        dropped = sum(entry.dropped for entry in after.standing())
        held = f"has {counted(len(after.standing()) - dropped, 'entry', 'entries')} and {dropped} dropped"
        state = held if after != before else "is unchanged"
        log.info(printable(f"{topic}: version {after.version} of the chronology {state}."))

    def _last_handed_in(self, topic: str, edits: Edits) -> Stamps | None:
        """Finds what a file held when it was last handed in, also if it has been moved or renamed since.

        A file that is gone is taken for this one if it had its name, or if this one repeats or only undoes its changes.
        """
        rows = [row for row in self._rows() if (row["topic"], row["export"]) == (topic, edits.export)]
        own_changes = edits.stamps.items() ^ edits.exported.items()
        for row in sorted(rows, key=lambda row: row["origin"] != edits.origin):
            path, stamps = Path(row["origin"]), {name: Stamp(*each) for name, each in json.loads(row["stamps"]).items()}
            is_gone = not edits.is_page and path.is_absolute() and not path.exists()
            repeats = not own_changes or own_changes & (stamps.items() ^ edits.exported.items())
            if row["origin"] == edits.origin or (is_gone and (repeats or path.name == Path(edits.origin).name)):
                return {**stamps}
        return None

    def _marker(self, partition: Partition) -> Path:
        return self._workspace.root / "experiments" / f"{partition.id}.steady"

    def set_steady(self, partition: Partition, steady: bool) -> None:
        """Starts or ends steady refreshes. The choice lasts, so that the sensor's runs are steady too."""
        if steady:
            self._workspace.keep_json(self._marker(partition), str(partition))
            return
        self._workspace.spares.discard(self._marker(partition))
        for holder in (holder for holder in self.newest(partition.spec.name) if holder.is_steady):
            self._store(holder, None, experiment=partition.spec.name)

    def hold_steady(self, partition: Partition, topics: Mapping[str, StoredTopic]) -> None:
        """Accepts the entries of a steady experiment's timelines, for each topic whose articles have changed."""
        if not self._marker(partition).exists():
            return
        for row in current_timelines(self._workspace, partition):
            behind = {each["asset"]: each["content"] for each in row["behind"]}
            if "milestones" in behind and row["topic"] in topics and behind["corpus"] != topics[row["topic"]].corpus:
                self.accept(row)

    def accept(self, row: Row) -> None:
        """Stores a timeline's entries in its steady chronology, with the method's own for days that a person edited."""
        tables = tables_behind(self._results, row)
        holder, shown = Holder(row["topic"], True, row["reference"]), day_entries(tables)
        before, edited = self._read(holder, row["experiment"]), self._read(Holder(row["topic"])).days()
        hidden = {event[0].date: event[0] for event in reversed(events(tables, len(shown))) if event[0].date in edited}
        draft = hidden | {each.date: each for each in shown if each.status != BY_A_PERSON and each.date not in edited}
        entries = tuple(replace(entry, status="held") for entry in before.over(list(draft.values())))
        if entries != before.entries:
            after = Chronology(entries, ((date.min, entries[-1].date),), before.version + 1)
            self._store(holder, after, experiment=row["experiment"])
