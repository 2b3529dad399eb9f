"""Shows the pool's events to a language model, and turns the entries that it writes into checked milestones."""

from dataclasses import dataclass, field
from datetime import date
from typing import TypedDict

from tls_assets.methods.editorial.choosing import extracted
from tls_assets.methods.editorial.support import supporting
from tls_assets.methods.editorial.words import stems
from tls_assets.methods.strategy import Given
from tls_assets.methods.tables import Row
from tls_assets.text.calendar import WEEKDAY_NAMES
from tls_assets.text.sentences import split_sentences
from tls_assets.text.trimming import trimmed

_SHOWN_BY_RANK = (150, 40)
"""An event is shown with one sentence, and with one more for each of these ranks that it is above."""
_FEWEST_NEW_WORDS, _MOST_CHARACTERS = 3, 320


class Entry(TypedDict):
    """An entry as the model writes it. `events` are numbers on the page that it read."""

    events: list[int]
    day: str
    text: str


@dataclass(frozen=True, order=True)
class Listed:
    """An event of the pool as the model sees it."""

    day: date
    rank: int
    event: Row = field(compare=False)
    shown: dict[int, str] = field(compare=False)
    """The sentences that are shown, by snippet."""
    other_days: list[date] = field(compare=False)
    """The other days that those sentences name."""

    @property
    def line(self) -> str:
        """The event's line in the prompt."""
        days = " or ".join(f"{day} {WEEKDAY_NAMES[day.weekday()][:3]}" for day in (self.day, *self.other_days))
        texts = (" ".join(text.split()) for text in self.shown.values())
        cut = (text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…" for text in texts)
        return f"{days} ({self.event['size']}) {' | '.join(cut)}"


def listed_events(given: Given, events: list[Row]) -> list[Listed]:
    """Prepares events for the prompt, in order of time. Each gets its best sentence, and others that add to it."""
    (start, end), listed = given.window, []
    for event in events:
        shown: dict[int, str] = {}
        told: set[str] = set()
        most = 1 + sum(event["cluster_id"] < rank for rank in _SHOWN_BY_RANK)
        for snippet, text in zip(event["snippet_ids"], event["sentences"], strict=True):
            if not shown or (len(shown) < most and len(set(stems(text)) - told) >= _FEWEST_NEW_WORDS):
                shown[snippet] = text
                told.update(stems(text))
        named = {
            day
            for times, published in given["snippets"].select("mentions", "published")[list(shown)].rows()
            for time in times
            if len(time) == 10 and start <= (day := date.fromisoformat(time)) <= min(end, published)
        }
        listed.append(Listed(event["date"], event["cluster_id"], event, shown, sorted(named - {event["date"]})))
    return sorted(listed)


def written_milestones(
    given: Given, answers: list[tuple[list[Listed], list[Entry]]], keep_days: bool = False
) -> list[Row]:
    """Makes milestones of the entries that the model wrote for each page. Each notes the events that it `tells`.

    With `keep_days`, an entry stays on its main event's day, and rests only on events of that day.
    """
    milestones: list[Row] = []
    for events, entry in ((events, entry) for events, entries in answers for entry in entries):
        used = {row["cluster_id"] for row in milestones}
        cited = [events[n - 1] for n in dict.fromkeys(entry["events"]) if 1 <= n <= len(events)]
        cited = [each for each in cited if each.day == cited[0].day or not keep_days]
        free = [each for each in cited if each.rank not in used]
        day = _day(given, entry, free[0], [] if keep_days else cited) if free else None
        room = given.sentences - sum(len(row["sentences"]) for row in milestones if row["date"] == day)
        if day is None or room <= 0:
            given.counts["entries_without_a_free_event_or_day"] += 1
            continue
        rows = _checked(given, split_sentences(entry["text"])[:room], day, cited, free)
        milestones += [row | {"tells": [each.rank for each in cited]} for row in rows]
    return milestones


def _day(given: Given, entry: Entry, main: Listed, cited: list[Listed]) -> date:
    """Takes the model's day if the cited events offer it, and otherwise the main event's own."""
    offered = {str(day): day for each in cited for day in (each.day, *each.other_days)}
    day = offered.get(entry["day"].strip()[:10], main.day)
    given.counts["dates_moved"] += day != main.day
    return day


def _checked(given: Given, sentences: list[str], day: date, cited: list[Listed], free: list[Listed]) -> list[Row]:
    """Makes a milestone for each event that these sentences tell. An unsupported one gives way to an extract."""
    sources = {snippet: text for each in cited for snippet, text in each.shown.items()}
    is_english = given["snippets"]["language"][next(iter(sources))] is None
    rows: dict[int, Row] = {}
    unsupported = int(not sentences)
    for sentence in sentences:
        text = trimmed(sentence, day, day) if is_english else sentence
        support = supporting(text, sources, given.topic, is_english=is_english, is_earlier=day < free[0].day)
        if not support:
            unsupported += 1
            continue
        main = next((each for each in free if support[0] in each.shown), free[0])
        blank = {"date": day, "origin": "generated", "sentences": [], "snippet_ids": [], "confidences": None}
        row = rows.setdefault(main.rank, main.event | blank)
        # The articles that tell the same as the event's best sentence are cited where the entry rests on that one.
        others = main.event["cited"] if support[0] == main.event["cited"][0] else []
        row["sentences"].append(text)
        row["snippet_ids"] = list(dict.fromkeys([*row["snippet_ids"], *support, *others]))
        row["text"] = " ".join(row["sentences"])
    given.counts["unsupported_sentences"] += unsupported
    untold = [each for each in free if each.rank not in rows and each.day == day][:unsupported]
    extracts = [extracted(each.event) | {"origin": "fallback"} for each in untold or ([] if rows else free[:1])]
    return [row | {"alternatives": _alternatives(row, cited)} for row in (*rows.values(), *extracts)]


def _alternatives(milestone: Row, cited: list[Listed]) -> list[str]:
    """Offers the extracted sentences that the model read, for an editor to take in place of its wording."""
    return [text for each in cited for text in each.shown.values() if text not in milestone["sentences"]][:2]
