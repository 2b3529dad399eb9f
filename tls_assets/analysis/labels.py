"""A person's labels on the judge's candidate pairs: the sheet to fill in, reading it back, and agreement."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tls_assets.corpus.columns import Columns
from tls_assets.corpus.tables import read_table
from tls_assets.errors import InputError
from tls_assets.files import write_whole
from tls_assets.methods.tables import Row
from tls_assets.metrics.audit import kappa, parse_label
from tls_assets.metrics.significance import pearson, spearman
from tls_assets.output import csv_text
from tls_assets.scoring.schemas import JUDGE
from tls_assets.text.cleaning import as_prose
from tls_assets.warehouse.catalogue import query, records
from tls_assets.warehouse.ledger import LABELS, Ledger
from tls_assets.warehouse.workspace import Workspace

SHEET = ("pair", "topic", "reference_date", "reference_text", "predicted_date", "predicted_text", "same")

_SURE, _POSSIBLE = 0.9, 0.01
"""The probabilities above which a Yes, and below which a No, is seldom wrong."""
_NEAR_DAYS = 2
_EXPORTED = pl.Schema({"pair": pl.String(), "entry": pl.String(), "recorded_at": pl.Datetime("us")})
"""The columns of the ledger of exported pairs, which lets a sheet come back after its results have been deleted."""


class Agreement(NamedTuple):
    """How one labeller's answers compare with the judge's on an experiment. Counts are summed over tasks."""

    labeller: str
    labelled: int
    pairs: int
    ce: int
    dace: int
    judge_ce: int
    judge_dace: int
    kappa: float | None
    pair_correlation: float | None
    task_correlation: float | None


def export_sheet(workspace: Workspace, dataset: str, experiment: str, path: Path, *, every_pair: bool) -> int:
    """Writes the pairs that most need reading, or every pair, as a CSV file, and returns their number.

    The sheet shows both dates. It shows no verdict, and doesn't list an event's candidates in order of cosine.
    """
    if path.exists():
        raise InputError(f"{path}: exists, and may hold someone's labels. Choose another name")
    sql = """SELECT *, abs(predicted_date - reference_date) AS gap FROM verdicts WHERE experiment = ? AND dataset = ?
             ORDER BY topic, reference, reference_index, pair"""
    if not (pairs := records(workspace, sql, [experiment, dataset])):
        raise InputError(f"{experiment!r} has no verdicts on {dataset}. Run it with --set judge.enabled=true")
    if not every_pair:
        events = groupby(pairs, lambda pair: (pair["topic"], pair["reference"], pair["reference_index"]))
        pairs = [pair for _, candidates in events for pair in doubtful([*candidates]) if pair["label"] is None]
    rows = {
        pair["pair"]: [as_prose(pair[name]) if name.endswith("text") else pair.get(name, "") for name in SHEET]
        for pair in pairs
    }
    if rows:
        Ledger(workspace, "sheets", _EXPORTED).append([{"pair": pair} for pair in rows])
    # Excel reads UTF-8 only after a byte-order mark.
    write_whole(path, (csv_text(SHEET, [*rows.values()]) + "\n").encode("utf-8-sig"))
    return len(rows)


def doubtful(candidates: Sequence[Row]) -> list[Row]:
    """Picks those of one event's candidates whose verdict may well be wrong, and would then change a score."""
    approved = [pair for pair in candidates if pair["approved"]]
    if any(pair["label"] or (pair["probability"] >= _SURE and pair["gap"] <= _NEAR_DAYS) for pair in approved):
        # The event is told. What remains open is whether the match with another date is right.
        return [pair for pair in approved if pair["matched"] and pair["gap"] > _NEAR_DAYS]
    likeliest = max(candidates, key=lambda pair: pair["probability"] or 0)
    return approved or [
        pair
        for pair in candidates
        if pair["gap"] == 0
        or pair["probability"] is None
        or (pair["text_probability"] or 0) >= _SURE
        or (pair is likeliest and pair["probability"] >= _POSSIBLE)
    ]


def import_sheet(workspace: Workspace, path: Path, labeller: str) -> tuple[int, int]:
    """Stores a sheet's labels, unless any is faulty, and returns the numbers of pairs labelled and left blank."""
    if not labeller.strip() or labeller == JUDGE:
        raise InputError("--by: name the person who labelled the sheet")
    known = {pair for (pair,) in query(workspace, "SELECT DISTINCT pair FROM alignments_history")[1]}
    known |= {row["pair"] for sheet in Ledger(workspace, "sheets", _EXPORTED).newest_first() for row in sheet}
    rows = read_table(path, Columns({"pair": ("pair",), "same": ("same", "label")}))
    filled = [(place, row) for place, row in rows if row["same"]]
    labels: dict[str, bool] = {}
    for place, row in filled:
        if (pair := row["pair"].lower()) not in known:
            raise InputError(f"{place}: no alignment in this workspace has the pair {row['pair']!r}")
        if labels.setdefault(pair, same := parse_label(row["same"], place)) != same:
            raise InputError(f"{place}: the pair {pair} is labelled both yes and no")
    if not labels:
        raise InputError(f"{path}: the column `same` is empty. Fill it with yes or no")
    stored = [{"labeller": labeller, "pair": pair, "same": same} for pair, same in labels.items()]
    Ledger(workspace, "labels", LABELS, labeller).append(stored)
    return len(labels), len(rows) - len(filled)


def agreement(workspace: Workspace, dataset: str, experiment: str) -> list[Agreement]:
    """Compares each labeller with the judge: their CE and DACE, kappa over pairs, and two correlations."""
    where, named = "WHERE experiment = ? AND dataset = ?", [experiment, dataset]
    labelled = "SELECT DISTINCT labeller, pair, same, verdict, probability FROM verdicts JOIN labels USING (pair)"
    pairs = records(workspace, f"{labelled} {where} AND verdict IS NOT NULL", named)
    tasks = records(workspace, f"FROM content_equivalence {where} ORDER BY topic, reference", named)
    if not (labellers := sorted({task["source"] for task in tasks} - {JUDGE})):
        raise InputError(
            f"no label counts in the scores of {experiment!r} on {dataset} yet. "
            "Fill in a sheet from `tls labels export`, or run the experiment again if it is out of date"
        )
    by_judge = {(task["topic"], task["reference"]): task for task in tasks if task["source"] == JUDGE}
    report = []
    for labeller in labellers:
        judged = [pair for pair in pairs if pair["labeller"] == labeller]
        same = [pair["same"] for pair in judged]
        own = [task for task in tasks if task["source"] == labeller]
        judges = [by_judge[task["topic"], task["reference"]] for task in own]
        report.append(
            Agreement(
                labeller,
                **{count: sum(task[count] for task in own) for count in ("labelled", "pairs", "ce", "dace")},
                judge_ce=sum(task["ce"] for task in judges),
                judge_dace=sum(task["dace"] for task in judges),
                kappa=kappa(same, [pair["verdict"] for pair in judged]),
                pair_correlation=pearson(same, [pair["probability"] for pair in judged]),
                task_correlation=spearman([task["ce"] for task in own], [task["ce"] for task in judges])[0],
            )
        )
    return report
