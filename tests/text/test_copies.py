from datetime import date, timedelta

import polars as pl
import pytest

from tls_assets.text.copies import copy_groups, is_furniture

LEADS = [
    "A passenger ferry sank off Port Alder on Monday, killing 14 people.",
    "Police arrested the captain of the Port Alder ferry on Wednesday.",
    "The government opened a public inquiry into the ferry disaster.",
]
REST = [
    "The ferry had left Keld in a storm with its bow door open.",
    "Its owner, Vestline, has six other ships on the ferry route.",
    "Officials gave few further details about the ferry.",
]


def rows(*articles, days_apart=0):
    """Each article is its headline and then its sentences."""
    return pl.DataFrame(
        [
            (f"a{n}", date(2021, 3, 1) + timedelta(n * days_apart), text, place if place >= 0 else None)
            for n, article in enumerate(articles)
            for place, text in enumerate(article, -1)
        ],
        schema={"article_id": pl.String, "published": pl.Date, "text": pl.String, "sentence": pl.Int32},
        orient="row",
    )


def furniture(sentences):
    return set(sentences.filter(is_furniture(sentences, copy_groups(sentences)))["text"])


@pytest.mark.parametrize(
    ("body", "is_copy"),
    [
        ([LEADS[0], *REST], True),
        ([f"PORT ALDER, Norland (AP) — {LEADS[0]}", *REST, "Reporting by Ada Lind for the Alder Courier."], True),
        ([f"KELD: {LEADS[0]}"], True),
        ([LEADS[0].replace("on Monday", "Monday"), *REST[:2]], True),
        ([LEADS[0].replace("14", "20"), *REST], False),
        ([LEADS[1], *REST], False),
    ],
)
def test_a_copy_may_differ_in_headline_dateline_and_ending(body, is_copy):
    groups = copy_groups(rows(["Ferry sinks", LEADS[0], *REST], ["Tragedy at sea", *body]))
    assert groups.rows() == [("a0", "a0"), ("a1", "a0" if is_copy else "a1")]


@pytest.mark.parametrize(("word", "other", "rest"), [("six", "nine", REST), ("pilot", "cook", [])])
def test_reports_from_one_template_are_no_copies(word, other, rest):
    lead = "A court on Friday gave the pilot of the ferry six months in prison for his part in the wreck, it said."
    groups = copy_groups(rows(["", lead, *rest], ["", lead.replace(word, other), *rest]))
    assert groups["original"].to_list() == ["a0", "a1"]


def test_the_same_words_weeks_later_are_another_report():
    assert copy_groups(rows(["", LEADS[1]], ["", LEADS[1]], days_apart=30))["original"].to_list() == ["a0", "a1"]


def test_headlines_alone_are_compared():
    assert copy_groups(rows([LEADS[0]], [LEADS[1]], [LEADS[0]]))["original"].to_list() == ["a0", "a1", "a0"]


@pytest.mark.parametrize(
    "shared",
    [
        ["Most read", "1. Storm killed three people in Keld on February 25"],
        ["Meistgelesen", "The ferry cat found a new home on February 25."],
        ["A storm wrecked three houses in Marl on February 25."],
        ["Related: The ferry cat found a new home."],
    ],
)
def test_text_that_a_site_puts_in_every_article_is_furniture(shared):
    assert furniture(rows(*(["Ferry", lead, *shared] for lead in LEADS))) == set(shared)


def test_reused_background_and_wire_copies_are_no_furniture():
    assert not furniture(rows(*(["Ferry", lead, *REST] for lead in LEADS)))
    assert not furniture(rows(*(["Ferry sinks", "By Ada Lind", LEADS[0], *REST] for _ in range(5))))
    assert not furniture(rows())
