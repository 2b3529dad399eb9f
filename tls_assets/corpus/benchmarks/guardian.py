"""Fetches articles from the Guardian's content API. Each page of results is kept on disk, so a search can resume."""

import json
import math
import os
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from tls_assets.corpus.dataset import Article
from tls_assets.corpus.days import parse_day
from tls_assets.errors import InputError, TlsError
from tls_assets.files import digest, write_json
from tls_assets.progress import bar

API = "https://content.guardianapis.com"
KEY = "GUARDIAN_API_KEY"
_PAGE_SIZE = 200
_PASSING = (429, 500, 502, 503, 504)
_FURTHEST = 38_000
"""The most results that the API pages through."""


class TooManyResultsError(TlsError):
    """A search has more results than are wanted, or than the API pages through."""


def _article(result: dict[str, Any]) -> Article:
    day = parse_day(result["webPublicationDate"], result["id"])
    return Article(result["id"], day, result.get("webTitle"), result.get("fields", {}).get("bodyText", ""))


class Guardian:
    """A client of the API. It waits `pause` seconds between requests, and gives up on over `most` results."""

    def __init__(self, folder: Path, url: str = API, pause: float = 1.0, most: float = math.inf) -> None:
        self._folder, self._url, self._pause, self._most = folder, url.rstrip("/"), pause, most
        self._last_request = -pause
        self._session = requests.Session()
        retry = Retry(5, backoff_factor=pause, status_forcelist=_PASSING, raise_on_status=False, retry_after_max=60)
        self._session.mount(self._url, HTTPAdapter(max_retries=retry))

    def search(self, keywords: list[str], start: date, end: date) -> Iterator[Article]:
        """Finds the articles with a keyword between two days, splitting the span where they are too many."""
        query = {
            "q": " OR ".join(f'"{keyword}"' for keyword in keywords),
            "query-fields": "body",
            "from-date": start.isoformat(),
            "to-date": end.isoformat(),
            # Oldest first, so that an article published meanwhile doesn't shift the pages already fetched.
            "order-by": "oldest",
            "show-fields": "bodyText",
            "page-size": _PAGE_SIZE,
        }
        total, pages, articles = self._page(query | {"page": 1})
        if total > self._most or (total > _FURTHEST and start == end):
            raise TooManyResultsError(f"the search has {total:,} results from {start} to {end}")
        if total > _FURTHEST:
            middle = start + (end - start) / 2
            yield from self.search(keywords, start, middle)
            yield from self.search(keywords, middle + timedelta(1), end)
            return
        yield from articles
        with bar(keywords[0], pages - 1, "page") as progress:
            for page in range(2, pages + 1):
                yield from self._page(query | {"page": page})[2]
                progress.update()

    def _page(self, query: dict[str, Any]) -> tuple[int, int, list[Article]]:
        """Gives a search's numbers of results and of pages, and the articles on one page."""
        path = self._folder / f"{digest([self._url, query])}.json"
        try:
            answer = json.loads(path.read_bytes()) if path.exists() else self._fetch(query)
            page = int(answer.get("total", 0)), int(answer["pages"]), list(map(_article, answer["results"]))
        except (KeyError, TypeError, ValueError) as error:
            if isinstance(error, TlsError):
                raise
            path.unlink(missing_ok=True)
            raise TlsError(f"{self._url}: page {query['page']} is not an answer of the content API") from None
        write_json(path, answer, replace=False)
        return page

    def _fetch(self, query: dict[str, Any]) -> Any:
        if not (key := os.environ.get(KEY, "").strip()):
            raise InputError(
                f"put your key for the Guardian's content API in {KEY}, or name a collection with --articles"
            )
        time.sleep(max(0, self._last_request + self._pause - time.monotonic()))
        self._last_request = time.monotonic()
        resume = "Pages fetched so far are kept: run the same command to go on"
        try:
            response = self._session.get(f"{self._url}/search", params=query | {"api-key": key}, timeout=60)
        except requests.RequestException as error:
            # Its message holds the address, and so the key.
            raise TlsError(f"{self._url} can't be reached ({type(error).__name__}). {resume}") from None
        if response.status_code in (401, 403):
            raise InputError(f"{self._url} refused the key in {KEY}")
        if response.status_code in (400, 404):
            # Asking again would get the same answer.
            said = " ".join(response.text.replace(key, "...").split())[:200]
            raise TlsError(f"{self._url} refused page {query['page']} with {response.status_code}: {said}")
        if not response.ok:
            limit = ": the key's rate limit is used up" if response.status_code == 429 else ""
            raise TlsError(f"{self._url} answered {response.status_code}{limit}. {resume}")
        return response.json()["response"]
