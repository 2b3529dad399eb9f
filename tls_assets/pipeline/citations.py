"""Turns the tables of one task's results into entries with their sources."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import polars as pl

from tls_assets.chronology.citing import checked, source_of
from tls_assets.chronology.document import Chronology, entry_id
from tls_assets.timeline import ALWAYS, BY_A_PERSON, Assessment, CitedTimeline, Entry, Source, Span

Tables = Mapping[str, pl.DataFrame]
_SOURCE = ("snippet_id", "snippet", "article_id", "published", "sentence", "source")


def timeline_sources(tables: Tables) -> pl.DataFrame:
    """Returns the rows of the view `timeline_sources`. A registered system's timeline has none."""
    if "milestones" not in tables or "snippets" not in tables:
        return tables["timelines"].clear().select("date", "position", **dict.fromkeys(_SOURCE))
    milestones = tables["milestones"].select("cluster_id", "sentences", "snippet_ids", written="origin")
    snippets = tables["snippets"].rename({"text": "snippet"})
    cited = (
        tables["timelines"]
        .select("date", "position", "text", "cluster_id", "cites")
        .join(milestones, on="cluster_id", how="left")
    )
    cited = cited.with_columns(snippet_ids=pl.coalesce("cites", "snippet_ids"))
    cited = cited.with_columns(snippet_id="snippet_ids", place=pl.int_ranges(pl.col("snippet_ids").list.len()))
    cited = cited.explode("snippet_id", "place").join(snippets.drop("date"), on="snippet_id")
    # An extracted sentence cites itself, and not the others of its day.
    is_extract = (pl.col("written") != "generated") & (
        pl.col("sentences").list.len() == pl.col("snippet_ids").list.len()
    )
    is_other = pl.col("sentences").list.get("place", null_on_oob=True) != pl.col("text")
    cited = cited.filter(~(is_extract & pl.col("origin").is_in(["sentence", "title"]) & is_other).fill_null(False))
    cited = cited.with_columns(source=pl.coalesce("source", "snippet"))
    return cited.sort("date", "position", "place").select("date", "position", *_SOURCE)


def _sources(tables: Tables, citations: Sequence[Sequence[int]]) -> list[tuple[Source, ...]]:
    """Turns each list of snippets' ids into sources, one for each article."""
    if not (ids := sorted({n for cited in citations for n in cited})):
        return [() for _ in citations]
    quotes = tables["snippets"][ids].select("snippet_id", "article_id", pl.coalesce("source", "text"))
    articles = tables["corpus"].join(quotes, on="article_id", how="semi").iter_rows(named=True)
    by_article = {each["article_id"]: source_of(each) for each in articles}
    by_id, found = quotes.rows_by_key("snippet_id", unique=True), []
    for cited in citations:
        sentences: dict[str, list[str]] = {}
        for name, sentence in dict.fromkeys(by_id[n] for n in cited):
            sentences.setdefault(name, []).append(sentence)
        found.append(tuple(replace(by_article[name], sentences=tuple(own)) for name, own in sentences.items()))
    return found


def day_entries(tables: Tables) -> list[Entry]:
    """Makes an entry of each date of the `timelines` table."""
    cited, entries = timeline_sources(tables), []
    days = tables["timelines"].sort("date", "position").partition_by("date")
    citations = [cited.filter(date=rows["date"][0])["snippet_id"].to_list() for rows in days]
    for rows, sources in zip(days, _sources(tables, citations), strict=True):
        first, text = rows.row(0, named=True), "\n".join(" ".join(each.splitlines()) for each in rows["text"] if each)
        entry = Entry(entry_id(first["date"], text), first["date"], first["precision"] or "day", text, sources)
        if first["alternatives"] is not None:
            least = min(rows["confidence"].drop_nulls(), default=None)
            entry = replace(entry, assessment=Assessment(least, rows["doubtful"].any(), tuple(first["alternatives"])))
        entries.append(replace(entry, status=BY_A_PERSON) if first["selected_by"] == BY_A_PERSON else entry)
    return entries


def events(tables: Tables, most: int) -> list[list[Entry]]:
    """Lists the method's best events, each as an entry for every way to word it. The first has all its sources.

    They are those of the pool, or else the milestones.
    """
    wordings = []
    if "clusters" in tables and not tables["clusters"]["confidences"].has_nulls():
        for row in tables["clusters"].head(most).iter_rows(named=True):
            cited = [row["cited"], *([n] for n in row["snippet_ids"][1:])]
            wordings.append([(row, text, ids) for text, ids in zip(row["sentences"], cited, strict=False)])
    elif "milestones" in tables:
        rows = tables["milestones"].filter(pl.col("merged_into").is_null()).head(most).to_dicts()
        wordings = [[(row, "\n".join(row["sentences"]), row["snippet_ids"])] for row in rows]
    sources = iter(_sources(tables, [ids for event in wordings for _, _, ids in event]))
    return [
        [
            Entry(entry_id(row["date"], text), row["date"], row["precision"] or "day", text, next(sources))
            for row, text, _ in event
        ]
        for event in wordings
    ]


def cited_timeline(title: str, tables: Tables, days: Span = ALWAYS, newer: Tables | None = None) -> CitedTimeline:
    """Makes the timeline of these tables within these days. A `newer` chronology and corpus replace their own."""
    draft, latest = day_entries(tables), newer or tables
    then, held, own = map(Chronology.of, (tables.get("chronology"), tables.get("steady"), latest.get("chronology")))
    # The table holds decided entries as bare rows. They are taken from the chronology, which has their sources.
    decided = {entry.date for entry in then.standing() if entry.text}
    pinned = [entry for entry in draft if entry.status == BY_A_PERSON and entry.date not in decided]
    proposed = [entry for entry in draft if entry.status != BY_A_PERSON and entry.date not in decided]
    entries = own.over([*pinned, *held.over(proposed)])
    within = (entry for entry in entries if days[0] <= entry.date <= days[1])
    shown = [entry for entry in within if not entry.dropped and (entry.text or entry in draft)]
    if "corpus" in latest and (newer or own.entries or held.entries):
        corpus = latest["corpus"]
        shown = [checked(entry, corpus) for entry in shown]
    last = min(days[1], max([date.min, *(entry.date for entry in shown), *(end for _, end in own.settled)]))
    return CitedTimeline(title, shown, [entry for entry in entries if entry.dropped], (days[0], last), tables)
