"""Recognises a news database's export, which holds many articles, whatever kind of file its text came from."""

from pathlib import Path

from tls_assets import limits
from tls_assets.corpus.readers.exports import factiva, nexis, proquest
from tls_assets.corpus.readers.records import Record


def split_export(text: str, path: Path) -> list[Record]:
    """Gives a record for each article of an export, and none if the text is no export."""
    limits.check_size(len(text), path, limit=limits.MARKUP_BYTES)
    text = text.replace("\ufeff", "").replace("\f", "\n\n").replace("\N{NO-BREAK SPACE}", " ")
    for articles in (nexis.classic_articles, nexis.uni_articles, factiva.articles, proquest.articles):
        if found := articles(text):
            return [record._replace(place=f"{path}, article {n}") for n, record in enumerate(found, 1)]
    return []
