"""Decides what an added article replaces: its own earlier version, and never another story or a fuller text."""

import re
from collections import Counter, defaultdict
from datetime import date, timedelta

from tls_assets.corpus.dataset import Article
from tls_assets.text.dates.anchors import COUNT

_NOTICE = re.compile(
    r"\b(?:correction|clarification|retract\w+|an earlier version|(?:been|was) (?:withdrawn|removed))\b"
)
_NUMBER = re.compile(rf"\d+|{COUNT}|hundred|thousand")
_OPENING = 200


def updated(earlier: list[Article], later: list[Article], *, by_words: bool) -> tuple[list[Article], ...]:
    """Merges new articles into earlier ones, replacing old versions with the same address or, if `by_words`, like text.

    Gives all articles, the old ones that were replaced, and those that stay because their new version is a stub.
    """
    earlier = list({_content(each): each for each in earlier[::-1]}.values())[::-1]
    known, still_there = set(map(_content, earlier)), set(map(_content, later))
    addresses = Counter((each.url, each.published) for each in earlier)
    versions = defaultdict(list)
    for each in earlier:
        # An address that several of a day's articles share is a site's, and not an article's.
        if _content(each) not in still_there and (addresses[each.url, each.published] == 1 if each.url else by_words):
            versions[each.url, each.published].append((each, _words(each)))
    replaced, spared, added = {}, {}, []
    for new in later:
        words = _words(new)
        # The time zone that is found for a file may move an article by a day.
        near = (new.published + timedelta(n) for n in ((0, -1, 1) if new.url else (0,)))
        candidates = (pair for day in near for pair in versions[new.url, day] if _content(new) not in known)
        old = next((old for old, old_words in candidates if _is_version(old, old_words, new, words)), None)
        if old and 2 * len(new.text) < len(old.text) and not _is_notice(new):
            spared[_content(old)] = old
            continue
        if old:
            replaced[_content(old)] = old
        added.append(new)
    kept = [each for each in earlier if _content(each) not in replaced]
    return kept + added, list(replaced.values()), list(spared.values())


def _content(article: Article) -> tuple[date, str, str]:
    return article.published, article.title or "", article.text


def _is_version(old: Article, old_words: set[str], new: Article, new_words: set[str]) -> bool:
    """Tells whether two articles with one address, or with none, are versions of one and not two stories."""
    if old.published != new.published:
        return old.text == new.text
    shared, same_title = len(old_words & new_words), bool(old.title) and old.title == new.title
    if old.url:
        return same_title or _is_notice(new) or 2 * shared >= min(len(old_words), len(new_words))
    if same_title:
        return shared >= 0.8 * min(len(old_words), len(new_words)) or not (old.text and new.text)
    # Reports from one template differ in a word or two, so without a headline only a changed figure is a correction.
    return shared >= 0.8 * len(old_words) and all(map(_NUMBER.fullmatch, old_words ^ new_words))


def _is_notice(article: Article) -> bool:
    """Tells whether a text says that the article was corrected or retracted."""
    return bool(_NOTICE.search(f"{article.title} {article.text[:_OPENING]}".lower()))


def _words(article: Article) -> set[str]:
    return set(re.findall(r"\w+", f"{article.title or ''} {article.text}".lower()))
