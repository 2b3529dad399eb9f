"""How many entries of `tls summarize` are publishable, on the stories set aside. Usage: blind_entries.py [FILE].

The labels are in entries/blind.csv. Entries without one are written to FILE, with both methods' shuffled together,
for a labeller who is not told which is which. Whole timelines follow them there, for marking repeats.
"""

import json
import random
import sys
import time
from collections import Counter
from pathlib import Path

import polars as pl
from stories import stories

import tls_assets
from tls_assets.methods.editorial.classifier import sentence_key
from tls_assets.text.cleaning import for_reading

METHODS = ("editorial", "cascade-extractive")
OPENING_LETTERS = 420

entries, seconds = [], Counter()
for topic in stories(aside=True):
    articles = topic.corpus.select(
        "title", "text", date="published", url=pl.format("https://example.org/{}", pl.row_index())
    )
    texts = dict(articles.select("url", "text").rows())
    for method in METHODS:
        started = time.process_time()
        timeline = tls_assets.summarize(articles, topic.keywords, method=method)
        # The first story pays for the imports.
        seconds[method] += (time.process_time() - started) * bool(entries and entries[0]["story"] != topic.name)
        told = ""
        for day, (text,) in timeline.items():
            source, told = timeline.sources[day][0], told + text
            entries.append(
                {
                    "method": method,
                    "story": topic.name,
                    "day": day,
                    "text": text,
                    "key": sentence_key(text, day),
                    # Whether it is a repeat depends on the entries before it.
                    "key_in_timeline": sentence_key(f"timeline {told}", day),
                    "doubtful": day in timeline.assessments and timeline.assessments[day].doubtful,
                    "published": source.published,
                    "as_written": for_reading(source.sentences[0]),
                    "opening": " ".join(for_reading(texts[source.url][:OPENING_LETTERS]).split()),
                }
            )

labels = dict(pl.read_csv(Path(__file__).with_name("entries") / "blind.csv", infer_schema=False).rows())
if unlabelled := [each for each in entries if not {each["key"], each["key_in_timeline"]} <= labels.keys()]:
    if sys.argv[1:]:
        shown = ("key", "story", "day", "text", "published", "as_written", "opening")
        alone = list(
            {
                each["key"]: {name: each[name] for name in shown} for each in entries if each["key"] not in labels
            }.values()
        )
        timelines = pl.DataFrame(entries).partition_by("story", "method")
        whole = [each.select("key_in_timeline", "story", "day", "text").to_dicts() for each in timelines]
        for items in (alone, whole):
            random.Random(0).shuffle(items)
        Path(sys.argv[1]).write_text(json.dumps({"entries": alone, "timelines": whole}, default=str))
    sys.exit(f"{len(unlabelled)} of {len(entries)} entries have no label.")

for each in entries:
    is_repeat = labels[each["key"]] == "publishable" and labels[each["key_in_timeline"]] == "repeat"
    each["label"] = "repeat" if is_repeat else labels[each["key"]]
ours = [each for each in entries if each["method"] == "editorial"]
groups = {method: [each for each in entries if each["method"] == method] for method in METHODS} | {
    "editorial, not doubtful": [each for each in ours if not each["doubtful"]],
    "editorial, doubtful": [each for each in ours if each["doubtful"]],
}
groups |= {
    f"{method}, Wikinews": [each for each in groups[method] if each["story"].startswith("wikinews")]
    for method in METHODS
}
for name, group in groups.items():
    counts = Counter(each["label"] for each in group).most_common()
    print(f"{name}: {len(group)} entries:", ", ".join(f"{label} {n} ({n / len(group):.1%})" for label, n in counts))
print(f"editorial took {seconds['editorial'] / seconds['cascade-extractive']:.2f} times cascade-extractive's CPU time.")
