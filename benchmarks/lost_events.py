"""Writes a sample of missed events for a reader to check, with the timelines and the articles beside them.

Usage: lost_events.py FOLDER COUNT WORKSPACE... The reader follows benchmarks/lost_events/rubric.md.
"""

import sys
from pathlib import Path

import tls_assets
from tls_assets.files import digest


def name(event: dict) -> str:
    """Hashes an event with its stage and evidence. The hash orders the sample, and keys the reader's answers."""
    return digest([str(event[column]) for column in ("topic", "date", "stage", "evidence")])[:10]


def item(number: int, event: dict, workspace: str) -> str:
    """Writes one event with its evidence, and the timeline's entries within six weeks."""
    near = """SELECT date, text FROM timelines WHERE experiment = ? AND topic = ? AND abs(date - ?) <= 42
        AND reference IS NOT DISTINCT FROM ? ORDER BY date, position"""
    place = [event[column] for column in ("experiment", "topic", "date", "reference")]
    entries = tls_assets.sql(near, place, workspace=workspace).rows()
    whence = f"entry of {event['predicted_date']}" if event["predicted_date"] else f"article of {event['published']}"
    lines = [
        f"## {number} ({name(event)}) {event['topic']}, {event['date']}: {event['text']}",
        f"Stage: {event['stage']}",
        f"Evidence, from the {whence}: {event['evidence']}" if event["evidence"] else "Evidence: none",
        *(f"Timeline, {day}: {text}" for day, text in entries),
    ]
    return "\n".join(lines) + "\n"


def main(folder: Path, count: int, workspaces: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    missed = "FROM missed_events WHERE stage NOT IN ('missed', 'date missed')"
    events = [(row, own) for own in workspaces for row in tls_assets.sql(missed, workspace=own).to_dicts()]
    sample = sorted(events, key=lambda each: name(each[0]))[:count]
    (folder / "events.txt").write_text("\n".join(item(n, *each) for n, each in enumerate(sample, 1)), encoding="utf-8")
    for topic, workspace in {event["topic"]: workspace for event, workspace in sample}.items():
        query = "SELECT DISTINCT published, title, text FROM corpus WHERE topic = ? ORDER BY published"
        articles = tls_assets.sql(query, [topic], workspace=workspace).rows()
        lines = (" ".join(f"{day} {title or ''} {text}".split()) for day, title, text in articles)
        (folder / f"{topic}.txt").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
