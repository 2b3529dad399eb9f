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
        ["The party lost in Alder-St. Brenna, its oldest seat.", "It lives on Main St.", "The mayor left."],
        ["Ex-Gov. Lee met Lt.-Gen. Marl and Cllr. Toft in Sault Ste. Marie.", "They left for Ft. Keld."],
        ["It sailed from Ste.-Anne to Pt. Alder.", "It sank."],
        ["It sank in May.", "Toft said no.", "Police came."],
        ['"Who did it?" Lee asked.', "Nobody knew."],
        ["The mayor lays a wreath. Photograph: Ada Lind/Getty Images"],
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


@pytest.mark.parametrize(
    ("language", "sentence"),
    [("de", "Am 14. Juli kam die Flut."), ("no", "Den 14. juli kom vannet."), ("fr", "M. Toft est mort.")],
)
def test_other_languages_keep_their_ordinals_and_titles(language, sentence):
    assert split_sentences(f"{sentence} {sentence}", language) == [sentence, sentence]


def test_a_date_or_number_on_a_line_of_its_own_heads_the_next_sentence():
    assert split_sentences(f"August 14\n2001\n{LONG}") == [f"August 14 2001 {LONG}"]
    assert split_sentences("Most read\n1. Storm hits Keld\n2. Cat found") == [
        "Most read",
        "1. Storm hits Keld",
        "2. Cat found",
    ]


def test_no_text_is_lost():
    parts = ['"', "'", "“", "”", "(", ")", ".", " ", " ", "\n", "\n\n", "It", "sank", "a.m.", "May 3", "'s", "é", "。"]
    chance = random.Random(0)
    for _ in range(1000):
        text = "".join(chance.choices(parts, k=14))
        assert "".join("".join(split_sentences(text)).split()) == "".join(text.split()), repr(text)
