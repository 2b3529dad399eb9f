"""Random sequences of a person's edits, additions, exports and moves. No decision is ever lost or changed.

`Newsroom` is the specification: it knows what was decided from the steps alone.
"""

import csv
import json
import random
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count
from pathlib import Path

import lxml.html
import openpyxl
import polars as pl

import tls_assets
from tls_assets.period import Period

STEPS = 14
DEEDS = (
    "Engineers drained the reservoir",
    "Police arrested an inspector",
    "Judges fined the builder",
    "Farmers blocked the highway",
    "Parliament approved a rescue fund",
    "Divers recovered two turbines",
    "Insurers rejected all claims",
    "Voters ousted the mayor",
)
STORY = [(date(2021, 5, 3) + timedelta(9 * n), deed) for n, deed in enumerate(DEEDS)]


@dataclass
class Copy:
    """An exported sheet or a review page's file, with its rows as the person has left them."""

    path: Path
    rows: list
    page: dict | None = None

    def save(self):
        if self.page:
            self.path.write_text(json.dumps(self.page | {"entries": self.rows}))
        elif self.path.suffix == ".csv":
            pl.DataFrame(self.rows).write_csv(self.path)
        else:
            book = openpyxl.Workbook()
            for cells in (list(self.rows[0]), *(list(row.values()) for row in self.rows)):
                book.active.append(cells)
            book.save(self.path)


class Newsroom:
    def __init__(self, tls, name, chance):
        self.tls, self.name, self.chance, self.numbers = tls, name, chance, count()
        self.unread, self.read, self.copies = chance.sample(range(len(STORY)), len(STORY)), [], []
        self.decided, self.dropped = {}, set()

    def do(self, *arguments):
        outcome = self.tls(*arguments)
        assert outcome.code == 0, outcome.err

    def new_path(self, suffix, folder="."):
        return Path(folder, f"{self.name}-{next(self.numbers)}{suffix}")

    def _import(self, numbers, *options, more=""):
        rows = [
            (day, deed, f"{deed} on {day:%A} after the dam disaster.{more}", f"https://news.example/{day}")
            for day, deed in (STORY[n] for n in numbers)
        ]
        pl.DataFrame(rows, ["date", "title", "text", "url"], orient="row").write_csv(path := self.new_path(".csv"))
        self.do("import", path, "--name", self.name, *options)

    def begin(self):
        self.read, self.unread = self.unread[:4], self.unread[4:]
        self._import(self.read)
        self.run()

    def add_article(self):
        self.read += self.unread[:1]
        self._import([self.unread.pop(0) if self.unread else self.read[0]], "--add")

    def correct_article(self):
        self._import([self.chance.choice(self.read)], "--add", more=f" It cost {next(self.numbers)} crowns.")

    def run(self):
        self.tls.compute(self.chance.choice(["editorial", "pubcount"]), dataset=self.name)

    def collect_garbage(self):
        self.do("gc", "--delete", "--superseded", "--calls")

    def _export(self, *options):
        return self.tls("export", "e", "--dataset", self.name, *options)

    def _entries(self):
        (timeline,) = tls_assets.api.timelines("e", dataset=self.name, topics=(), workspace=None).values()
        return {entry.id: entry for entry in timeline.entries}

    def edit_new_copy(self):
        """Exports a sheet or a page and hands it back, which settles all of its entries, with an edit."""
        path = self.new_path(self.chance.choice([".csv", ".xlsx", ".json"]))
        if path.suffix == ".json":
            page = lxml.html.fromstring(self._export("--format", "review").out).get_element_by_id("exported")
            copy = Copy(path, json.loads(page.text)["entries"], json.loads(page.text) | {"origin": path.stem})
        else:
            copy = Copy(path, list(csv.DictReader(self._export("--format", "csv").out[1:].splitlines(keepends=True))))
        for name, entry in self._entries().items():
            self.decided.setdefault(name, {"date": entry.period, "text": entry.text, "note": "", "typed": set()})
        self.copies.append(copy)
        self._edit(copy)

    def edit_old_copy(self):
        """Only the new edit counts, however stale the rest of the file is."""
        self._edit(self.chance.choice(self.copies))

    def _edit(self, copy):
        rows = {name: row for row in copy.rows if (name := row["id"].partition(" ")[0]) in self.decided}
        name, words = self.chance.choice(sorted(rows) or [None]), f"Própria claim {next(self.numbers)}."
        kind = self.chance.choice(["text", "note", "date", "source", "drop", "add"]) if len(rows) > 1 else "add"
        day = Period(date(2021, 4, 1) + timedelta(self.chance.randrange(120)))
        if kind == "add":
            page_row = {"id": f"p{next(self.numbers)}", "status": "person"}
            copy.rows.append(
                (page_row if copy.page else dict.fromkeys(copy.rows[0], "")) | {"date": str(day), "text": words}
            )
        elif kind == "drop":
            rows[name]["dropped" if copy.page else "action"] = copy.page is not None or "drop"
            if not copy.page and self.chance.random() < 0.5:
                copy.rows.remove(rows[name])
            self.dropped.add(name)
            del self.decided[name]
        elif kind == "source":
            rows[name]["sources"] += [{"name": words, "chosen": True}] if copy.page else f"\n{words}"
            self.decided[name]["typed"].add(words)
        else:
            self.decided[name][kind] = day if kind == "date" else words
            rows[name][kind] = str(self.decided[name][kind])
        copy.save()
        self.do("import", "--name", self.name, "--edits", copy.path)
        if kind == "add":
            (name,) = [name for name, entry in self._entries().items() if entry.text == words]
            self.decided[name] = {"date": day, "text": words, "note": "", "typed": set()}

    def hand_in_again(self):
        self.do("import", "--name", self.name, "--edits", self.chance.choice(self.copies).path)

    def move_copy(self):
        copy, folder = self.chance.choice(self.copies), self.new_path("")
        folder.mkdir()
        copy.path = copy.path.rename(self.chance.choice([folder / copy.path.name, self.new_path(copy.path.suffix)]))

    def export_over_copy(self):
        before = (path := self.chance.choice(self.copies).path).read_bytes()
        assert (self._export("-o", path).code, path.read_bytes()) == (2, before)

    def check(self):
        entries = self._entries()
        assert not self.dropped & entries.keys()
        for name, wanted in self.decided.items():
            entry = entries[name]
            typed = {source.name for source in entry.sources if not source.article_id}
            assert {"date": entry.period, "text": entry.text, "note": entry.note, "typed": typed} == wanted


def test_no_decision_is_lost_or_changed(tls, request):
    for seed in range(request.config.getoption("--sequences")):
        room, done = Newsroom(tls, f"story{seed}", random.Random(seed)), []
        weights = {room.edit_new_copy: 3, room.edit_old_copy: 4, room.hand_in_again: 2, room.move_copy: 3, room.run: 2}
        weights |= {room.add_article: 2, room.correct_article: 1, room.export_over_copy: 1, room.collect_garbage: 0.5}
        for step in [room.begin, room.edit_new_copy, *room.chance.choices([*weights], [*weights.values()], k=STEPS)]:
            done.append(step.__name__)
            try:
                step()
                room.check()
            except Exception as error:
                error.add_note(f"sequence {seed}: {done}")
                raise
