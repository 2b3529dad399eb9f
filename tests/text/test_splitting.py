import random

import pytest

from tls_assets.text.sentences import split_sentences

LONG = "The harbour master opened an inquiry into the loss of the ferry, " * 2 + "and named its members."


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee left the U.S. at 5 p.m. Tuesday.", "He came back."],
        ["The ferry sank at 4 a.m. March 6, the coastguard said.", "Nobody died."],
        ["It sank at 4 A.M. Sept. 3.", "It was raised at 10 a.m. Central European Time."],
        ["The curfew ends at 4 a.m.", "The governor announced it."],
        ['She said "we will win.', "The crowd cheered.", '"Go home," police said.'],
        ["She said “we will win.", "The crowd cheered.", "“Go home,” police said."],
        ["She said 'we will win.", "The crowd cheered.", "'Go home,' police said."],
        ['It is over."', "The crowd left.", '"Go home," police said.'],
        ["The ferry (built in 1990 sank.", "Divers came.", "Its owner (Marl) fled."],
        ["Marl 's ferry sank .", "The divers ' boat came ."],
        ['"It is over. We won," she said.', "The crowd left."],
    ],
)
def test_sentences_are_neither_cut_nor_fused(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_line_is_a_paragraph_unless_the_text_is_wrapped():
    assert split_sentences(f"The ferry in 2019\n{LONG}") == ["The ferry in 2019", LONG]
    assert split_sentences("The ferry sank in\nOrlen Bay.\n\nA headline") == [
        "The ferry sank in Orlen Bay.",
        "A headline",
    ]


def test_no_text_is_lost():
    parts = ['"', "'", "“", "”", "(", ")", ".", " ", " ", "\n", "\n\n", "It", "sank", "a.m.", "May 3", "'s", "é", "。"]
    chance = random.Random(0)
    for _ in range(1000):
        text = "".join(chance.choices(parts, k=14))
        assert "".join("".join(split_sentences(text)).split()) == "".join(text.split()), repr(text)
