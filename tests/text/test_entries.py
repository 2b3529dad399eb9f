from datetime import date

import pytest

from tls_assets.text.entries import cleaned, is_whole, unbulleted
from tls_assets.text.trimming import trimmed

MONDAY = date(2018, 7, 2)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("BANGKOK (Reuters) - Divers found the boys on Monday.", "Divers found the boys."),
        ("On Monday night, divers found the boys.", "Divers found the boys."),
        ("The navy (RTN) said on Monday that all were alive.", "The navy said that all were alive."),
        ("The search had been under way until Monday.", None),
        ("Very early on Monday, divers found the boys.", None),
        ("Divers found the boys just yesterday.", "Divers found the boys just on Sunday."),
        ("Monday's discovery ended the search.", None),
        ("The coach (who was never charged) spoke.", None),
        ('"We found them today," he said.', None),
        ("In an interview with Ada Lind broadcast on Monday, Toft denied it.", None),
        ("A report published on Monday blames the latch.", None),
        ("The report was published on Monday.", "The report was published."),
        ("Speaking on Monday, Toft denied it.", None),
        ("The trial, which opened on Monday, is in Keld.", None),
        ("The attack happened on Monday.", None),
        ("It printed the popular Monday tabloid.", None),
        ("Toft said Monday the mill was shut.", "Toft said the mill was shut."),
        ("The mill was shut all day Monday.", None),
        ("Toft was arrested on Sunday and charged on Monday.", None),
        ("The ferry sank at 6:40 a.m. Monday, officials said.", None),
        ("But on Monday Toft resigned.", "Toft resigned."),
    ],
)
def test_trims_leave_a_sentence_whole_and_true(sentence, expected):
    assert trimmed(sentence, MONDAY, MONDAY) == (expected or sentence)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("This past Monday a crowd stormed the office.", "A crowd stormed the office."),
        ("The mill burned yesterday, killing four.", "The mill burned on Monday, killing four."),
        ("The mill burned yesterday after a blast.", "The mill burned after a blast."),
        ("The owner was yesterday jailed for life.", "The owner was jailed for life."),
        ("Toft, the owner, last night denied it.", "Toft, the owner, denied it."),
        ("Yesterday's fire killed four.", "Monday's fire killed four."),
        ("Yesterday was the mill's last day.", "Monday was the mill's last day."),
        ("The mill was open until last night.", "The mill was open until Monday night."),
        ("Toft quit yesterday and will speak tomorrow.", "Toft quit on Monday and will speak on Wednesday."),
        ("Toft bought the mill last year.", None),
    ],
)
def test_no_word_that_counts_from_publication_goes_stale(sentence, expected):
    assert trimmed(sentence, MONDAY, date(2018, 7, 3)) == (expected or sentence)


def test_last_year_is_named_in_an_entry_of_another_year():
    plan = "Toft hinted that she may retire after selling the mill this July."
    assert trimmed(plan, date(2019, 3, 29), date(2019, 4, 1)) == plan
    assert trimmed("It burned on 2 July last year.", MONDAY, date(2019, 5, 1)) == "It burned on 2 July 2018."


@pytest.mark.parametrize(
    "dateline",
    [
        *("PORT VARNE: ", "VARNE ", "VARNE, Norland ", "Port Varne: ", "Varne, 2nd July: ", "Varne — ", "VARNE | "),
        *("July 2, 2018 /Varne Newswire/ - ", "VARNE, July 2, 2018 /PRNewswire/ -- ", "VARNE--(BUSINESS WIRE)--"),
        *("VARNE, Ore., July 02, 2018 (GLOBE NEWSWIRE) -- ", "Varne, July 2 (PTI) ", "SÃO VARNE, Brazil (AP) — "),
        *("By Ada Lind VARNE (Reuters) - ", "(CNN) ", "Varne (Norland News) - ", "VARNE, Norland - ", "VARNE—"),
        *("2018 2 July ", "July 2 ", "July 2 - 4 ", "10.48am: "),
    ],
)
def test_no_dateline_stays(dateline):
    sentence = "Police arrested the owner of the mill after the fire."
    assert cleaned(dateline + sentence) == (sentence, dateline)


@pytest.mark.parametrize("dateline", ["Keld (dpa) - ", "KELD, 14 jul (EFE).- ", "KELD – ", "• "])
def test_datelines_go_in_any_language(dateline):
    assert unbulleted(dateline + "Über Nacht kam die Flut.") == "Über Nacht kam die Flut."


@pytest.mark.parametrize(
    "sentence",
    [
        "NATO Secretary General Ada Lind resigned.",
        "The so-called Varne Three were extradited.",
        "Marine One landed on the lawn.",
        "Ada Lind – Norland's first mayor – resigned after the fire at the mill.",
        "Varne Mills (VM) – Norland's largest firm – has closed.",
        "TOFT: We have closed the mill, and it will never open again.",
        "September 11 Commission members met.",
    ],
)
def test_a_sentences_own_opening_is_no_dateline(sentence):
    assert cleaned(sentence) == (sentence, "")


@pytest.mark.parametrize(
    "text",
    [
        "The mill burned, the coast gua",
        "The mill burned, and...",
        "and the mill burned.",
        "CAPTION: The mayor laid a wreath on March 5, 2021.",
        "The mayor laid a wreath. Photograph: Ada Lind/Getty Images.",
        "Ada Lind, left, laid a wreath.",
        "In this March 5, 2021 file photo, the mayor lays a wreath.",
        "1990 Toft buys the mill.",
    ],
)
def test_a_fragment_or_caption_is_no_whole_sentence(text):
    assert not is_whole(cleaned(text)[0])
    assert is_whole("The mayor left, and laid a wreath.")


def test_a_day_stays_where_it_is_not_the_entrys():
    sentence = "Divers found the boys on Sunday."
    assert trimmed(sentence, MONDAY, MONDAY) == sentence


@pytest.mark.parametrize(
    ("scraped", "prose"),
    [
        ("• The mill burned.", "The mill burned."),
        ("Day 43 : 12 September 2022 The jury retired .", "The jury retired."),
        ("Smoke over Varne. Photograph: Ada Lind/Getty Images The mill burned.", "The mill burned."),
        ("VARNE -LRB- Reuters -RRB- - The mill burned .", "The mill burned."),
        ("Crews at the mill on the night of the fire The owner was arrested.", "The owner was arrested."),
        ("Toftâ€ ™ s mill â€ “ worth Â£ 3 m â€ “ was â€œsafeâ€ \ufffd .", "Toft’s mill – worth £3m – was “safe”."),
        ("The mill in SÃ£o Paulo burned, Toft &amp; Co said.", "The mill in São Paulo burned, Toft & Co said."),
        ('The mill burned . "', "The mill burned."),
        ('" The mill burned .', "The mill burned."),
        ('Toft said : " We will rebuild .', 'Toft said: "We will rebuild."'),
        (
            'It is gone , " she said , calling it " cruel " and " unfair " .',
            '"It is gone," she said, calling it "cruel" and "unfair".',
        ),
        ('Miss A said the 12" pipe in Ångby cost 3.25 million.', None),
        ("WHO declares an emergency: 14 dead", None),
    ],
)
def test_entries_are_clean_prose(scraped, prose):
    assert cleaned(scraped)[0] == (prose or scraped)
