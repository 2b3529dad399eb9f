"""Measures the review page for 1,000 and 10,000 articles: its size, and Chromium's time to open it and to search.

The articles are those of the benchmarks' topics, taken as one story. Times are CPU seconds of the page's main thread,
and for opening also of all of Chromium's processes, which includes starting one for the page.

python benchmarks/review_page.py [FOLDER TO KEEP THE PAGES IN]
"""

import gzip
import json
import shutil
import sys
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

import polars as pl
from playwright.sync_api import Browser, sync_playwright
from shared import data

import tls_assets
from tls_assets.report.formats import formatted

QUERIES = ("the court", "2010 said")


def articles(count: int) -> pl.DataFrame:
    """Takes a hundredth more than `count`, since some are repeats."""
    folders = ("entities-large", "entities-varied", "entities", "t17")
    files = [file for folder in folders for file in sorted(data(folder).glob("*/articles*.jsonl.gz"))]
    records = (json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines())
    rows = ((each["time"][:10], each.get("title"), each["text"]) for each in records if each["text"].strip())
    paths = sorted(data("t17-raw").glob("bpoil_*/InputDocs/*/*"))
    oil_spill = ((path.parent.name, None, path.read_text(errors="replace")) for path in paths)
    schema = dict.fromkeys(("date", "title", "text"), pl.String)
    return pl.DataFrame(list(islice(chain(rows, oil_spill), count + count // 100)), schema, orient="row")


def browser_seconds(browser: Browser, path: Path) -> tuple[float, float, float]:
    page, whole = browser.new_page(), browser.new_browser_cdp_session()
    own = page.context.new_cdp_session(page)
    own.send("Performance.enable", {"timeDomain": "threadTicks"})

    def processes() -> float:
        return sum(each["cpuTime"] for each in whole.send("SystemInfo.getProcessInfo")["processInfo"])

    def main_thread() -> float:
        metrics = own.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

    page.screenshot()
    started = processes()
    page.goto(path.as_uri(), timeout=0)
    page.wait_for_selector(".entry", timeout=0)
    opening, in_all, keystrokes = main_thread(), processes() - started, []
    for query in QUERIES:
        page.get_by_label("Search").fill("")
        for letter in query:
            started = main_thread()
            page.keyboard.type(letter)
            page.evaluate("new Promise(requestAnimationFrame)")
            keystrokes.append(main_thread() - started)
    page.close()
    return opening, in_all, max(keystrokes)


def main(folder: Path) -> None:
    for count in (1_000, 10_000):
        if not (path := folder.absolute() / f"{count}.html").exists():
            timeline = tls_assets.summarize(articles(count))
            started = time.process_time()
            path.write_bytes(formatted([timeline], "review"))
            print(f"{len(timeline.tables['corpus'])} articles: written in {time.process_time() - started:.1f} s")
        with sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            opening, in_all, keystroke = browser_seconds(browser, path)
        print(f"{path.stat().st_size / 1e6:.1f} MB, opens in {opening:.2f} s ({in_all:.2f} s in all)")
        print(f"The slowest keystroke of a search takes {keystroke:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
