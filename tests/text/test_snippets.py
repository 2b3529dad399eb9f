from collections import Counter
from datetime import date

from tls_assets.corpus.dataset import Article, corpus_frame
from tls_assets.methods.common.sentences import Sentences
from tls_assets.text.sentences import split_sentences


def days(text, language=None):
    sentences = split_sentences(text, language) if language else None
    article = Article("a", date(2021, 8, 3), None, text, sentences, language=language)
    return [str(day) for day in Sentences().run({"corpus": corpus_frame([article], Counter())})["date"]]


def test_a_chronologys_entries_have_the_years_of_their_headings():
    lines = ["August 14", "2001", "Toft resigns.", "2010", "16 December", "The mill burns.", "Nobody is hurt."]
    assert days("\n\n".join([*lines, "18 December Toft is held."])) == [
        *("2001-08-14", "2010-12-16", "2021-08-03", "2010-12-18")
    ]


def test_the_end_of_one_sentence_and_the_start_of_another_make_no_date():
    assert days("The mill was sold in April\n\n12 workers left in 2020.") == ["2021-08-03"] * 2


def test_german_sentences_are_dated_by_their_text():
    text = "Am 14. Juli 2021 kam die Flut. Keld sucht Vermisste. Toft trat am 2. August zurück."
    assert days(text, "de") == ["2021-07-14", "2021-08-03", "2021-08-02"]
