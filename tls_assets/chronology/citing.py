"""Makes sure that a citation supports its entry, and notices when a cited article has changed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from textwrap import wrap

import polars as pl

from tls_assets.files import digest
from tls_assets.methods.editorial.support import supporting
from tls_assets.methods.tables import Row
from tls_assets.output import printable
from tls_assets.text.clauses import Clauses
from tls_assets.text.cleaning import for_reading
from tls_assets.text.languages import ENGLISH, stems
from tls_assets.text.sentences import split_sentences
from tls_assets.timeline import BY_A_PERSON, Entry, Source

SMALL_WORDS = (
    "a an the and of in on at to for from by with as is are was were be been being has have had s its his her their "
    "it he she they that this who which"
)
"""The words that a rewording may add without saying anything new."""
DOUBT = re.compile(r"\b(?:not?|never|nor|den(?:y|ies|ied)|wrongly|falsely|allegedly|reportedly)\b|n['’]t\b", re.I)
"""The words that deny or doubt what a sentence says, and that a rewording may not leave out."""
_OPENING_LETTERS, _UNMISTAKABLE, _REPORTED_WITHIN = 70, 6, timedelta(7)


def source_of(article: Row, sentences: Sequence[str] = ()) -> Source:
    """Makes the source that cites these sentences of an article."""
    first, *rest = wrap(for_reading(article["text"].lstrip()[: 3 * _OPENING_LETTERS]), _OPENING_LETTERS) or [""]
    name = printable(for_reading(article["title"] or (f"{first}…" if rest else first)))
    known = {column: article[column] for column in ("article_id", "title", "url", "published")}
    edition = digest([article["title"], article["text"].split()])[:6]
    return Source(" ".join(name.split()), **known, sentences=tuple(dict.fromkeys(sentences)), edition=edition)


def _terms(text: str) -> set[str]:
    words = set(re.findall(r"\d+(?:[.,]\d+)*|\w+", for_reading(text).lower())) - set(SMALL_WORDS.split())
    return set(stems([*words], ENGLISH))


def states(sentence: str, text: str, title: str | None = None, language: str | None = None) -> bool:
    """Says whether a sentence, with its headline, has all of a text's words and makes the same claim.

    One other word is enough to fail, since "released" for "arrested" is one word.
    """
    wanted, own = _terms(text), _terms(sentence)
    if not (wanted <= own | _terms(title or "") and 2 * len(wanted & own) > len(wanted)):
        return False
    if bool(DOUBT.search(sentence)) != bool(DOUBT.search(text)) or (not language and _swaps_roles(sentence, text)):
        return False
    return bool(supporting(text, {0: for_reading(sentence)}, title or "", is_english=not language))


def _swaps_roles(sentence: str, text: str) -> bool:
    """Says whether a text swaps the sentence's subject and object, as "A sued B" does for "B sued A"."""
    source, claim = Clauses(for_reading(sentence)), Clauses(text)
    if _terms(source.word(source.action)) != _terms(claim.word(claim.action)):
        return False
    before, after = _terms(" ".join(source.words[: source.verb])), _terms(" ".join(source.words[source.action + 1 :]))
    other_side = after - before if source.is_passive == claim.is_passive else before - after
    subject = _terms(" ".join(claim.words[: claim.verb]))
    return bool(subject) and subject <= other_side


def _editions(source: Source, corpus: pl.DataFrame) -> list[Row]:
    """Finds the articles that a source may name now, since a corrected one can have another id."""
    if not source.article_id:
        return []
    same_day = pl.col("published") == source.published
    is_same = same_day & ((pl.col("url") == (source.url or "")) | (pl.col("title") == (source.title or "")))
    return corpus.filter(is_same | (pl.col("article_id") == source.article_id)).to_dicts()


def _sentences(article: Row) -> list[str]:
    return [*filter(None, [*(article["sentences"] or split_sentences(article["text"])), article["title"]])]


def _stating(text: str, articles: Sequence[Row]) -> list[Source]:
    """Cites the sentences of these articles that state a text, if each sentence of the text has one."""
    found: dict[int, list[str]] = {}
    lowered = [f"{article['title']} {article['text']}".lower() for article in articles]
    for claim in (claim for line in text.splitlines() for claim in split_sentences(line)):
        starts = [term[:4] for term in _terms(claim)]
        stating = (
            (n, sentence)
            for n, article in enumerate(articles)
            if all(start in lowered[n] for start in starts)
            for sentence in _sentences(article)
            if states(sentence, claim, article["title"], article["language"])
        )
        if not (first := next(stating, None)):
            return []
        found.setdefault(first[0], []).append(first[1])
    return [source_of(articles[n], sentences) for n, sentences in found.items()]


def supported(entry: Entry, corpus: pl.DataFrame) -> Entry:
    """Returns an edited entry citing the sources that the person chose, or else an article that states its text."""
    had = [source for source in entry.sources + entry.unconfirmed if not source.chosen]
    if not (cited := [source for source in entry.sources if source.chosen]):
        later = corpus.filter(pl.col("published") >= entry.date)
        # A few words, such as "He was arrested", may be said of another time.
        if len(_terms(entry.text)) < _UNMISTAKABLE:
            later = later.filter(pl.col("published") <= entry.period.last + _REPORTED_WITHIN)
        cited = _stating(
            entry.text, [*(each for source in had for each in _editions(source, corpus)), *later.to_dicts()]
        )
    unconfirmed = [source for source in had if source.article_id not in {each.article_id for each in cited}]
    return replace(entry, sources=tuple(cited), unconfirmed=tuple(unconfirmed))


def quoted(entry: Entry, corpus: pl.DataFrame) -> Entry:
    """Fills in the quoted sentences of each source that has none: those that state the entry, or else the closest."""

    def quote(source: Source) -> Source:
        articles = [each for each in _editions(source, corpus) if source_of(each).edition == source.edition]
        if found := _stating(entry.text, articles[:1]):
            return replace(source, sentences=found[0].sentences)
        if not articles or source.chosen or entry.status == BY_A_PERSON:
            return source
        wanted = _terms(entry.text)
        return replace(source, sentences=(max(_sentences(articles[0]), key=lambda own: len(wanted & _terms(own))),))

    return replace(entry, sources=tuple(source if source.sentences else quote(source) for source in entry.sources))


def checked(entry: Entry, corpus: pl.DataFrame) -> Entry:
    """Marks each source of an entry whose article has changed since it was cited, or is gone."""

    def check(source: Source) -> Source:
        editions = {source_of(article).edition for article in _editions(source, corpus)}
        stands = not source.article_id or source.edition in editions
        return replace(source, change=None if stands else "changed" if editions else "gone")

    return replace(entry, sources=tuple(map(check, entry.sources)))
