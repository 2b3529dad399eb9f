"""Counts the publishable and the supported entries of the stories set aside, from a blind reading.

Usage: blind_entries.py WORKSPACE [EARLIER], after editorial.py and earlier_editorial.py have filled those folders.

The labels are in entries/blind.csv. Timelines that lack some are written to WORKSPACE/unread, shuffled and without
their methods' names, for a reader who follows entries/rubric.md and entries/support.md.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import polars as pl
from set_aside import HERE, INVENTED

import tls_assets
from tls_assets.methods.editorial.folds import sentence_key
from tls_assets.text.cleaning import for_reading

SOURCES = "SELECT experiment, dataset, topic, date, text, article_id, published, source FROM timeline_sources"
LEADS = "SELECT DISTINCT article_id, text AS lead FROM snippets WHERE experiment = 'editorial-25' AND sentence = 0"
DOUBTS = "SELECT experiment, topic, date, text, doubtful FROM timelines"
LONGEST_LEAD = 260


def entries_of(workspace: Path, earlier: Path | None) -> pl.DataFrame:
    """Lists the entries of each timeline of 25, with their keys and the sentences that they cite."""
    sources, leads, doubts = (tls_assets.sql(query, workspace=workspace) for query in (SOURCES, LEADS, DOUBTS))
    if earlier:
        sources = pl.concat([sources, pl.read_parquet(earlier / "timeline_sources.parquet").select(sources.columns)])
    entries = (
        sources.filter(pl.col("experiment").is_in(["editorial-25", "cascade-25", "earlier-25"]))
        .join(leads.unique("article_id"), on="article_id", how="left")
        .group_by("experiment", "dataset", "topic", "date", "text")
        .agg(cited=pl.struct("published", "source", "lead").unique().sort())
        .join(doubts, on=["experiment", "topic", "date", "text"], how="left")
        .sort("experiment", "topic", "date")
    )
    keys = [sentence_key(name + text, day) for name, text, day in entries.select("experiment", "text", "date").rows()]
    return entries.with_columns(key=pl.Series(keys))


def for_the_reader(timeline: pl.DataFrame) -> str:
    """Writes out a timeline with each entry's cited sentences, and their articles' days and leads."""
    lines = [f"\n==== A TIMELINE OF: {timeline['topic'][0]}"]
    for key, day, text, cited in timeline.select("key", "date", "text", "cited").rows():
        lines.append(f"\n{key[:6]} {day} {day:%a} {text}")
        for each in cited:
            lead = "" if each["lead"] in (None, each["source"]) else for_reading(each["lead"])[:LONGEST_LEAD]
            lines.append(f"  cites (published {each['published']:%F %a}): {for_reading(each['source'])}")
            lines += [f"    its lead: {lead}"] if lead and len(cited) <= 3 else []
    return "\n".join(lines)


def show(name: str, entries: pl.DataFrame) -> None:
    shares = (f"{label} {n} ({n / len(entries):.1%})" for label, n in Counter(entries["label"]).most_common())
    print(f"{name}: {len(entries)} entries: {', '.join(shares)}; supported {entries['supported'].mean():.1%}")


if __name__ == "__main__":
    workspace, earlier = Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None
    labels = pl.read_csv(HERE / "entries" / "blind.csv", schema_overrides={"key": pl.String, "supported": pl.Boolean})
    entries = entries_of(workspace, earlier).join(labels, on="key", how="left", maintain_order="left")
    if unread := [each for each in entries.partition_by("experiment", "topic") if each["label"].has_nulls()]:
        random.Random(0).shuffle(unread)
        (workspace / "unread").mkdir(exist_ok=True)
        for n, timeline in enumerate(unread):
            (workspace / "unread" / f"{n:02}.txt").write_text(for_the_reader(timeline), encoding="utf-8")
        sys.exit(f"{entries['label'].null_count()} of {len(entries)} entries have no label.")
    for (method,), own in entries.group_by("experiment", maintain_order=True):
        real = own.filter(~pl.col("dataset").is_in([*INVENTED]))
        show(method, real)
        show("  invented", own.filter(pl.col("dataset").is_in([*INVENTED])))
        for (is_doubtful,), part in real.drop_nulls("doubtful").sort("doubtful").group_by("doubtful"):
            show("  doubtful" if is_doubtful else "  not doubtful", part)
