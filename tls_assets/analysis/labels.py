"""A person's verdicts on the judge's candidate pairs: the sheet, reading it back, and agreement."""

from collections import Counter
from pathlib import Path
from typing import Any

from tls_assets.corpus.decoding import read_text
from tls_assets.corpus.tables import Columns, read_table
from tls_assets.errors import InputError
from tls_assets.metrics.audit import correlation, kappa, parse_label
from tls_assets.text.cleaning import as_prose
from tls_assets.warehouse.catalogue import query, records
from tls_assets.warehouse.ledger import LABELS, Ledger
from tls_assets.warehouse.workspace import Workspace

SHEET = ("pair", "topic", "reference_text", "predicted_text", "same")


def sheet_rows(workspace: Workspace, experiment: str, dataset: str) -> list[tuple[str, ...]]:
    """Like the judge, the person sees no dates. Nor do they see the verdict, or the candidates in order of cosine."""
    sql = """SELECT pair, topic, reference_text, predicted_text FROM alignments WHERE experiment = ? AND dataset = ?
             GROUP BY ALL ORDER BY topic, min(reference), min(reference_index), pair"""
    if not (rows := query(workspace, sql, [experiment, dataset])[1]):
        raise InputError(f"{experiment!r} has no alignments on {dataset}. Run it with the judge on")
    return [(pair, topic, as_prose(reference), as_prose(prediction), "") for pair, topic, reference, prediction in rows]


def import_labels(workspace: Workspace, path: Path, labeller: str) -> Counter[str]:
    """Nothing is stored unless the whole sheet can be read. A later label replaces an earlier one."""
    if not labeller.strip() or labeller == "judge":
        raise InputError("--by: name the person who labelled the sheet")
    known = {pair for (pair,) in query(workspace, "SELECT DISTINCT pair FROM alignments_history")[1]}
    labels: dict[str, bool] = {}
    counts: Counter[str] = Counter()
    for line, row in read_table(read_text(path), path, Columns({"pair": ("pair",), "same": ("same", "label")})):
        place, pair = f"{path}, line {line}", row["pair"].lower()
        if not row["same"]:
            counts["blank"] += 1
        elif pair not in known:
            raise InputError(f"{place}: no alignment in this workspace has the pair {row['pair']!r}")
        elif labels.setdefault(pair, same := parse_label(row["same"], place)) != same:
            raise InputError(f"{place}: the pair {pair} is labelled both yes and no")
    if not labels:
        raise InputError(f"{path}: the column `same` is empty. Fill it with yes or no")
    rows = [{"labeller": labeller, "pair": pair, "same": same} for pair, same in labels.items()]
    Ledger(workspace, "labels", LABELS, labeller).append(rows)
    counts["labelled"] = len(labels)
    return counts


def agreement(workspace: Workspace, experiment: str, dataset: str) -> list[dict[str, Any]]:
    """For each labeller: CE and DACE beside the judge's, kappa over pairs, and correlations over pairs and tasks."""
    where = "experiment = ? AND dataset = ?"
    labelled = "SELECT DISTINCT labeller, pair, same, approved, probability FROM verdicts JOIN labels USING (pair)"
    pairs = records(workspace, f"{labelled} WHERE {where}", [experiment, dataset])
    if not pairs:
        raise InputError(f"no pair of {experiment!r} on {dataset} is labelled yet. See `tls labels export`")
    tasks = records(
        workspace, f"FROM content_equivalence WHERE {where} ORDER BY topic, reference", [experiment, dataset]
    )
    by_judge = {(task["topic"], task["reference"]): task for task in tasks if task["source"] == "judge"}
    report = []
    for labeller in sorted({pair["labeller"] for pair in pairs}):
        judged = [pair for pair in pairs if pair["labeller"] == labeller and pair["probability"] is not None]
        same = [pair["same"] for pair in judged]
        own = [task for task in tasks if task["source"] == labeller]
        judges = [by_judge[task["topic"], task["reference"]] for task in own]
        report.append(
            {
                "labeller": labeller,
                "labelled": sum(task["labelled"] for task in own),
                "pairs": sum(task["pairs"] for task in own),
                "ce": sum(task["ce"] for task in own),
                "dace": sum(task["dace"] for task in own),
                "judge_ce": sum(task["ce"] for task in judges),
                "judge_dace": sum(task["dace"] for task in judges),
                "kappa": kappa(same, [pair["approved"] for pair in judged]),
                "pair_correlation": correlation(same, [pair["probability"] for pair in judged]),
                "task_correlation": correlation([t["ce"] for t in own], [t["ce"] for t in judges], ranks=True),
            }
        )
    return report
