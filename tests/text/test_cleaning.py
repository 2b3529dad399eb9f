import pytest

from tls_assets.text.cleaning import as_prose, repaired
from tls_assets.text.languages import languages_of

RIGHT = ["Port Alder’s “ferry” – £3m", "São Paulo, déjà là, à Keld", "Паром затонул", "Πλοίο", "フェリー沈没", "Łódź"]


def garbled(text):
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode())


@pytest.mark.parametrize("text", [*RIGHT, "IRMÃ E MAÇÃ", "Ångström", "AT&T", "x² ½ √2"])
def test_right_text_stays(text):
    assert repaired(text) == text


@pytest.mark.parametrize("text", RIGHT)
def test_garbled_text_is_mended_beside_right_text(text):
    assert repaired(f"{garbled(text)}\n{text}") == f"{text}\n{text}"


def test_text_gets_its_usual_form():
    assert (
        repaired("\ufeffThe \ufb01rst fer\xadry\xa0&amp; cafe\u0301\r\nsank\x00\ud83d ")
        == "The first ferry & café\nsank"
    )
    assert repaired("Alder‚Äôs ferry, voilÃ tout") == "Alder’s ferry, voilà tout"


def test_tokenised_text_reads_as_prose():
    assert as_prose("He did n't pay $ 5 -LRB- `` Lee 's fee '' -RRB- .") == "He didn't pay $5 (\"Lee's fee\")."
    assert as_prose("Plain text , once.") == "Plain text, once."
    assert as_prose("Use $ 5 ( as is )") == "Use $ 5 ( as is )"


def test_each_text_has_its_language_and_a_short_one_the_storys():
    german = ["Der Fluss überflutete die Stadt in der Nacht.", "Die Bürgermeisterin ist zurückgetreten."]
    texts = [*german, "The river flooded the town.", "Keld", "", "2021"]
    assert languages_of(texts) == ["de", "de", "en", "de", "de", "de"]
    assert languages_of(["Ferry sinks", "Captain arrested", "Marina Keld resigns"]) == ["en"] * 3
