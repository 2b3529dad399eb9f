"""The language model reads the short list: it merges neighbouring days, settles the date and writes the milestone."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import Field

from tls_assets.llm import schema
from tls_assets.llm.question import Question
from tls_assets.methods.cascade.grounding import is_grounded
from tls_assets.methods.cascade.repeats import NEIGHBOURING_DAYS, likeness
from tls_assets.methods.cascade.trimmed_milestones import Trimmed, extracted
from tls_assets.methods.common.milestones import milestone
from tls_assets.methods.strategy import Given, needs
from tls_assets.text.sentences import split_sentences
from tls_assets.text.trimming import trimmed

Row = dict[str, Any]

_WORTH_ASKING = 0.3
"""How alike two neighbouring days' evidence must be for the model to read them together."""
_MOST_TOGETHER = 2
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def _spelled(day: date) -> str:
    """With its weekday, which is how reports name it. strftime would follow the locale."""
    return f"{_WEEKDAYS[day.weekday()]} {day.day} {_MONTHS[day.month - 1]}"


@dataclass(frozen=True)
class _Reading:
    """What one call reads: the evidence of a day, or of neighbouring days that may tell one event."""

    clusters: list[Row]
    reports: dict[int, str]
    """By snippet."""
    headings: dict[int, str]
    days: dict[str, date]

    @classmethod
    def of(cls, given: Given, clusters: list[Row]) -> "_Reading":
        ids = list(dict.fromkeys(n for cluster in clusters for n in cluster["snippet_ids"]))
        (start, end), own = given.window, [cluster["date"] for cluster in clusters]
        reports, headings, days = {}, {}, list(own)
        for row in given["snippets"][ids].to_dicts():
            mentioned = sorted({date.fromisoformat(day) for day in row["mentions"] if len(day) == 10})
            days += [day for day in mentioned if start <= day <= end and abs((day - own[0]).days) <= NEIGHBOURING_DAYS]
            # A small model can't work out "on Monday", so the day that a report names is stated for it.
            how, day = ("Happened", mentioned[0]) if len(mentioned) == 1 else ("Published", row["published"])
            reports[row["snippet_id"]] = trimmed(row["text"], day, row["published"])
            headings[row["snippet_id"]] = f"{how} {_spelled(day)}" + (f" {day.year}" if day.year != own[0].year else "")
        return cls(clusters, reports, headings, {_spelled(day): day for day in days})

    def question(self, given: Given) -> Question:
        k, count = given.sentences, len(self.clusters)
        length = "one sentence" if k == 1 else f"up to {k} sentences"
        task = f"Tell the main event in {length}."
        if count > 1:
            task = f"If these reports tell one event, list it once, and otherwise list both, each in {length}."
        lines = []
        for heading in dict.fromkeys(self.headings.values()):
            lines += [f"{heading}:", *(f"- {text}" for n, text in self.reports.items() if self.headings[n] == heading)]
        event = schema.record(text=schema.TEXT, day=schema.choice(list(self.days)))
        articles = given["snippets"]["article_id"].gather(list(self.reports)).unique(maintain_order=True)
        return Question(
            str(self.clusters[0]["cluster_id"]),
            given.prompt,
            {"topic": given.topic, "reports": "\n".join(lines), "task": task},
            ("reports",),
            event if count == 1 else schema.record(events=schema.array(event, 1, count)),
            max_tokens=count * min(70 + 45 * k, 400),
            usable=lambda reply: bool(reply.get("events", True)),
            about=f"the reports of {self.clusters[0]['date']}, from articles {', '.join(articles)}",
        )


class Written(Trimmed):
    strategy: Literal["written"] = "written"  # type: ignore[assignment]
    token_budget: int = Field(280, ge=0)
    """Prompt tokens for each of the timeline's l dates. Days that it doesn't reach keep their extracted sentences."""

    needs = needs("snippets clusters topic window l k scored")
    prompt_file = Path(__file__).with_name("cascade-milestones.txt")
    required_placeholders = frozenset({"reports", "task"})
    optional_placeholders = frozenset({"topic"})

    def expected_calls(self, articles: int, dates: int) -> int:
        return min(2 * dates, dates * self.token_budget // 220)

    def run(self, given: Given) -> pl.DataFrame:
        readings = [_Reading.of(given, clusters) for clusters in _neighbours(given)]
        questions = given.model.within(
            [reading.question(given) for reading in readings], self.token_budget * given.dates
        )
        milestones = []
        for reading, reply in zip(readings, given.model.ask(questions), strict=False):
            milestones += _milestones(given, reading, reply)
        unread = [extracted(given, cluster) for reading in readings[len(questions) :] for cluster in reading.clusters]
        given.counts["days_beyond_budget"] += len(unread)
        return self._finished(given, sorted(milestones + unread, key=lambda row: row["cluster_id"]))


def _neighbours(given: Given) -> list[list[Row]]:
    """The clusters, best first, each with the neighbouring day that may be the same event."""
    clusters, texts = given["clusters"].to_dicts(), given["snippets"]["text"]
    alike = likeness([" ".join(texts.gather(cluster["snippet_ids"])) for cluster in clusters])
    groups: list[list[Row]] = []
    for cluster in clusters:
        open_ = [
            (alike[cluster["cluster_id"], group[0]["cluster_id"]], -n)
            for n, group in enumerate(groups)
            if len(group) < _MOST_TOGETHER and abs((group[0]["date"] - cluster["date"]).days) <= NEIGHBOURING_DAYS
        ]
        if open_ and max(open_)[0] >= _WORTH_ASKING:
            groups[-max(open_)[1]].append(cluster)
        else:
            groups.append([cluster])
    return groups


def _milestones(given: Given, reading: _Reading, reply: Any) -> list[Row]:
    """One for each of the reading's clusters. The better cluster, which comes first, stands for a merged event."""
    if reply is None:
        return [extracted(given, cluster, "fallback") for cluster in reading.clusters]
    events: dict[date, str] = {}
    for event in reply.get("events", [reply])[: len(reading.clusters)]:
        events.setdefault(reading.days.get(event["day"]) or reading.clusters[0]["date"], event["text"])
    best = reading.clusters[0]
    days = sorted(events, key=lambda day: abs((day - best["date"]).days))
    rows = []
    for cluster, day in zip(reading.clusters, days, strict=False):
        sentences = [trimmed(text, day, day) for text in split_sentences(events[day])[: given.sentences]]
        if is_grounded(" ".join(sentences), list(reading.reports.values()), given.topic):
            given.counts["dates_moved"] += day != cluster["date"]
            # A confidence is for an extracted sentence, and says nothing of what the model wrote.
            rewritten = cluster | {"date": day, "confidences": None}
            cited = dict.fromkeys([*reading.reports, *(cluster.get("cited") or ())])
            rows.append(milestone(rewritten, sentences, "generated", cited))
        else:
            given.counts["ungrounded_milestones"] += 1
            rows.append(extracted(given, cluster, "fallback"))
    merged = [
        extracted(given, cluster) | {"merged_into": best["cluster_id"]} for cluster in reading.clusters[len(rows) :]
    ]
    given.counts["neighbours_merged"] += len(merged)
    return rows + merged
