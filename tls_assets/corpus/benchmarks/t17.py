"""Reads T17's layout: `<topic>_<outlet>/InputDocs/<day>/<article>` and `<topic>_<outlet>/timelines/<file>`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from tls_assets.corpus.dataset import Article, Topic, corpus_frame
from tls_assets.corpus.days import parse_day
from tls_assets.corpus.timeline_files import parse_tilse
from tls_assets.corpus.timeline_folders import visible
from tls_assets.text.decoding import read_text

# The release has one date that is no day. Published scores rest on the repair that tilse and news-tls make.
_INVALID, _REPAIRED = "2011-04-0", "2011-04-02"


def group_outlets(folders: list[Path], known: Iterable[str]) -> dict[str, list[Path]]:
    """Groups outlet folders by topic. A topic takes the name from the keywords file that its folders begin with."""
    names = sorted(known, key=len, reverse=True)
    topics: dict[str, list[Path]] = {}
    for folder in folders:
        stem = folder.name.rsplit("_", 1)[0].lower()
        topics.setdefault(next((name for name in names if stem.startswith(name.lower())), stem), []).append(folder)
    return dict(sorted(topics.items()))


def read_topic(name: str, outlets: list[Path]) -> Topic:
    """Reads a topic from the folders of all its outlets."""
    notes: Counter[str] = Counter()
    references = []
    for path in (path for outlet in outlets for path in visible(outlet / "timelines")):
        text, repairs = re.subn(rf"(?m)^{_INVALID}\s*$", _REPAIRED, read_text(path))
        if repairs:
            notes[f"invalid date {_INVALID} read as {_REPAIRED}"] += repairs
        if timeline := parse_tilse(text, path, notes):
            references.append(timeline)
        else:
            notes["empty timelines skipped"] += 1
    return Topic(name, [], corpus_frame(_articles(outlets, notes), notes), references, notes)


def _articles(outlets: list[Path], notes: Counter[str]) -> Iterator[Article]:
    for outlet in outlets:
        for folder in visible(outlet / "InputDocs"):
            if not folder.is_dir():
                notes["files outside a day's folder skipped"] += 1
                continue
            published = parse_day(folder.name, str(folder))
            for path in visible(folder):
                text = path.read_text(encoding="utf-8-sig", errors="replace")
                sentences = [sentence for line in text.split("\n") if (sentence := line.strip())]
                yield Article(
                    f"{outlet.name}/{folder.name}/{path.name}", published, None, "\n".join(sentences), sentences
                )
