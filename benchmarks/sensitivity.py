"""Each metric on the demo's reference, scored against altered copies of itself. The copies are model-written."""

import sys
from datetime import timedelta
from pathlib import Path

from tls_assets import read_timeline, score
from tls_assets.metrics.task_rouge import flattened
from tls_assets.output import table_text

REFERENCE = read_timeline(Path(__file__).parents[1] / "data/demo/Thai_cave_rescue/timelines.jsonl")
REWRITTEN = {
    "paraphrased": [
        "Rising water cuts off young soccer players and their trainer underground.",
        "Rescuers from the UK locate the missing party, and everyone has survived.",
        "An ex-SEAL helping with oxygen supplies loses his life.",
        "Evacuation starts, with a first quartet of children carried out.",
        "Everyone still inside, including the trainer, is rescued.",
        "Doctors send the squad home, and they talk to reporters.",
    ],
    "negated": [
        "Floodwater does not trap a youth football team and its coach in Tham Luang cave.",
        "British cave divers do not reach the group and do not find all thirteen alive.",
        "Volunteer diver Saman Kunan does not die while placing air tanks along the route.",
        "The extraction does not begin, and no boys reach the surface.",
        "The remaining boys and the coach are not brought to safety.",
        "The team is not discharged from hospital and does not meet the press.",
    ],
    "another story": [
        "Germany beat Sweden with a late free kick.",
        "Belgium come from two goals down to beat Japan.",
        "France knock Uruguay out of the World Cup.",
        "Croatia rest after beating Russia on penalties.",
        "France reach the final with a win over Belgium.",
        "Croatia's players begin their holidays as runners-up.",
    ],
}
ROUGE, SEMANTIC = ["ar1", "ar2", "window_rouge1", "date_f1"], ["sa_score", "sa_date_f1", "sa_rouge1", "sta_rouge1"]

copies = {"unchanged": REFERENCE}
copies |= {f"shifted by {n} d": {day + timedelta(n): text for day, text in REFERENCE.items()} for n in (1, 3, 30)}
copies |= {name: {day: [text] for day, text in zip(REFERENCE, texts, strict=True)} for name, texts in REWRITTEN.items()}
rows = []
for name, copy in copies.items():
    scores = score(copy, [REFERENCE], semantic=True, topic="Thai cave rescue", settings=sys.argv[1:])
    rows.append([name, *((flattened(scores) | scores["semantic"])[metric] for metric in ROUGE + SEMANTIC)])
print(table_text(["the reference", *ROUGE, *SEMANTIC], rows, "markdown"))
