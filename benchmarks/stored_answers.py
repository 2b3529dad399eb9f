"""Replays a model's committed answers through `--batch`.

An answers file is tab-separated, with the columns custom_id, prompt_tokens, completion_tokens and reply. A custom_id
is the hash of a request, so the file holds no article, and an answer is found only while its request is unchanged.
"""

import csv
import json
from pathlib import Path

MODEL = "large-model"
"""The name that the committed answers were requested under."""


def batch_folder(folder: Path, *answer_files: Path) -> Path:
    """Writes the answers into a folder as the output of a batch, and returns the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "committed.jsonl").open("w", encoding="utf-8") as output:
        for path in answer_files:
            with path.open(encoding="utf-8", newline="") as answers:
                for row in csv.DictReader(answers, delimiter="\t", quoting=csv.QUOTE_NONE):
                    body = {
                        "choices": [{"message": {"content": row["reply"]}, "finish_reason": "stop"}],
                        "usage": {name: int(row[name]) for name in ("prompt_tokens", "completion_tokens")},
                    }
                    line = {"custom_id": row["custom_id"], "response": {"status_code": 200, "body": body}}
                    print(json.dumps(line), file=output)
    return folder
