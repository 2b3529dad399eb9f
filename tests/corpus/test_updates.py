"""What an added article replaces, and what it leaves alone."""

from collections import Counter

import pytest
from ferry import RIGHT

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import merged
from tls_assets.corpus.story import story

DAY, TITLE, TEXT = RIGHT[0]
URL = "https://a.example/1"
JAILED = "A court on Monday sentenced the {} of the ferry Halcyon to {} years in prison for his part in the disaster."
RETRACTION = {"title": "Correction", "text": "An earlier version was wrong.", "url": URL}


def corpus(record):
    return read_articles([{"date": DAY, "title": TITLE, "text": TEXT} | record], Reading(), Counter())


def added(old, new):
    texts = merged([corpus(old), corpus(new)], notes := Counter(), own=True)["text"]
    return set(texts), " ".join(notes)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"url": URL}, {"url": URL, "text": TEXT.replace("ninety", "nine")}),
        ({"url": URL}, {"url": URL, "title": "Ferry aground", "text": TEXT + " Tugs came."}),
        ({"url": URL}, RETRACTION),
        ({}, {"text": TEXT.replace("Halcyon", "Halcyone")}),
        ({"text": "Subscribe to read."}, {"text": TEXT}),
    ],
)
def test_a_new_version_replaces_the_old_one_by_name(old, new):
    assert added(old, new) == ({new["text"]}, f"articles replaced by a newer version: {TITLE!r} ({DAY})")


@pytest.mark.parametrize("url", [URL, None])
@pytest.mark.parametrize("stub", ["Subscribe to read.", "The ferry Halcyon ran aground.", ""])
def test_a_stub_never_replaces_a_text(url, stub):
    note = f"articles kept, since their new text is a stub: {TITLE!r} ({DAY})"
    assert added({"url": url}, {"url": url, "text": stub}) == ({TEXT}, note)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            {"title": "Court jails captain", "text": JAILED.format("captain", "six")},
            {"title": "Court jails owner", "text": JAILED.format("owner", "nine")},
        ),
        (
            {"title": None, "text": JAILED.format("captain", "six")},
            {"title": None, "text": JAILED.format("owner", "six")},
        ),
        ({"text": TEXT, "url": URL}, {"title": "Mill burns", "text": "Fire took an old mill.", "url": URL}),
        ({"title": "In brief", "text": TEXT}, {"title": "In brief", "text": JAILED.format("owner", "nine")}),
    ],
)
def test_another_story_is_kept_beside_the_first(old, new):
    assert added(old, new) == ({old["text"], new["text"]}, "")


@pytest.mark.parametrize(("keywords", "query"), [(["ferry"], None), ([], "ferry")])
def test_an_article_at_a_known_address_needs_no_keyword(keywords, query):
    assert len(story("a", corpus(RETRACTION), keywords, query, Counter(), [URL]).corpus) == 1
    assert story("a", corpus(RETRACTION), keywords, query, Counter()).corpus.is_empty()
