from datetime import date

import pytest

from tls_assets.text.entries import cleaned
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
    ],
)
def test_trims_leave_a_sentence_whole_and_true(sentence, expected):
    assert trimmed(sentence, MONDAY, MONDAY) == (expected or sentence)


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
