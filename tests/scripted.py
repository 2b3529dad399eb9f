"""A loopback server that speaks OpenAI's protocol and answers by rule, and small datasets to run against it."""

import json
import math
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DEMO = Path(__file__).parents[1] / "data" / "demo"
NOT_FOUND = 404, {"error": {"message": "Not found"}}


def kind(body):
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return next(iter(schema["properties"])) if schema else "verdict"


def _overlap(a, b):
    a, b = (set(re.findall(r"\w{4,}", text.lower())) for text in (a, b))
    return len(a & b) / max(1, min(len(a), len(b)))


def listed_events(body):
    """The number, day and first sentence of each event in a request of the cascade."""
    lines = re.findall(r"^(\d+)\. ([\d-]{10}) .*?\(\d+\) (.*)$", body["messages"][-1]["content"], re.M)
    return [(int(number), day, texts.split(" | ")[0]) for number, day, texts in lines]


def answer(body):
    """Takes an article's first sentence for its event, a cluster's last report for its milestone, and so on."""
    prompt = body["messages"][-1]["content"]
    if kind(body) == "verdict":
        texts = [text for name, text in re.findall(r"^([\w-]+): (.*)$", prompt, re.M) if name != "Story"]
        return min(0.99, max(0.01, 2 * _overlap(*texts[:2]))) if len(texts) > 1 else 0.9
    fields = body["response_format"]["json_schema"]["schema"]["properties"]
    if "picks" in fields:
        return {"picks": fields["picks"]["items"].get("enum", [1, 2])[::-1][: fields["picks"].get("maxItems", 2)]}
    if "milestone" in fields:
        report = re.findall(r"^- (.*)$", prompt, re.M)[-1]
        return {"milestone": report.upper() if "SHOUT" in json.dumps(body["messages"]) else report}
    if "entries" in fields:
        # The cascade's events with the longest first sentences, one for each day, in those very words.
        by_day = {day: (n, text) for n, day, text in sorted(listed_events(body), key=lambda event: len(event[2]))}
        entries = [{"events": [n], "day": day, "text": text} for day, (n, text) in reversed(by_day.items())]
        return {"entries": entries[: fields["entries"].get("maxItems")]}
    lines = [line for line in prompt.partition("Article: ")[2].split("\n") if line]
    sentence = lines[min(1, len(lines) - 1)].partition(". ")[0]
    days = fields.get("day") or fields["events"]["items"]["properties"]["when"]
    day = days["enum"][:2][-1]
    if "day" in fields:
        return {"day": day, "event": sentence}
    return {"events": [{"who": "someone", "what": "something", "when": day, "snippet": sentence}]}


def completion(content, finish="stop"):
    logprobs = None
    if isinstance(content, float):
        top = [{"token": word, "logprob": math.log(p)} for word, p in (("Yes", content), ("No", 1 - content))]
        best = max(top, key=lambda option: option["logprob"])
        content, finish, logprobs = best["token"], "length", {"content": [best | {"top_logprobs": top}]}
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    choice = {"index": 0, "message": message, "finish_reason": finish, "logprobs": logprobs}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def waiting_requests(folder):
    return [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()]


def batch_output(request, response=None):
    """The line of a batch's output for a line of its requests. The usual answer, unless a status and body are given."""
    status, body = response or completion(answer(request["body"]))
    return {"custom_id": request["custom_id"], "response": {"status_code": status, "body": body}, "error": None}


class Server:
    def __init__(self):
        self.requests, self.keys = [], set()
        self.root, self.delay = "weights-a", 0
        self.script = lambda body: None
        """Returns a status, a JSON body and perhaps headers in place of the usual answer, or None."""
        self.pages = {}
        """The same for GET, by path."""
        self.names, self.headers, self.path = {"scripted"}, {}, None
        self.busy = self.most_busy = 0
        outer, lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                pages = {"/v1/models": (200, {"data": [{"id": "scripted", "root": outer.root}]})} | outer.pages
                self.send(*pages.get(self.path, NOT_FOUND))

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                with lock:
                    outer.requests.append(body)
                    outer.keys.add(self.headers["Authorization"])
                    outer.headers, outer.path = self.headers, self.path
                    outer.busy += 1
                    outer.most_busy = max(outer.most_busy, outer.busy)
                time.sleep(outer.delay)
                response = (
                    (outer.script(body) or completion(answer(body))) if body["model"] in outer.names else NOT_FOUND
                )
                with lock:
                    outer.busy -= 1
                self.send(*response)

            def send(self, status, body, headers=(("retry-after-ms", "10"),)):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        class Quiet(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                """Clients are killed on purpose."""

        self._http = Quiet(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def asked(self, what):
        return [body for body in self.requests if kind(body) == what]

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def experiment(self, path, extends="fs-llm-tls", more=""):
        connection = f'base_url = "{self.url}"\nmodel = "scripted"\nretries = 1\n'
        path.write_text(f'extends = "{extends}"\n{more}\n[generator]\n{connection}[judge]\n{connection}')
        return path


def write_topic(folder, articles, references=(), keywords=("cave", "boys")):
    """`articles` are (day, text), or whole records."""
    folder.mkdir(parents=True, exist_ok=True)
    records = [a if isinstance(a, dict) else {"id": n, "time": a[0], "text": a[1]} for n, a in enumerate(articles)]
    (folder / "articles.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (folder / "timelines.jsonl").write_text("".join(json.dumps(reference) + "\n" for reference in references))
    (folder / "keywords.json").write_text(json.dumps(list(keywords)))


def demo_articles():
    return [json.loads(line) for line in (DEMO / "Thai_cave_rescue" / "articles.jsonl").read_text().splitlines()]


def demo_reference():
    return json.loads((DEMO / "Thai_cave_rescue" / "timelines.jsonl").read_text())


def write_dataset(folder, topics=2):
    """The demo's story, and shorter tellings of it with other words and references."""
    for n in range(topics):
        articles = [a | {"text": a["text"].replace("Tham Luang", f"Tham Luang {n}")} for a in demo_articles()[: 12 - n]]
        write_topic(folder / f"t{n}", articles, [demo_reference()[: 6 - n]])
    return folder
