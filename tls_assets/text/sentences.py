"""Splits news text into sentences. sentencex finds them, and this mends the places where such text misleads it."""

import re

from tls_assets.text.calendar import DAY, MONTH, TH, WEEKDAY, YEAR

CREDIT_LABEL = r"(?:Photograph|Photo|Picture|Image|Illustration|Credit)s?(?: by|:)"
OPENERS = "The|An|It|He|She|They|There|One|Two|Three|More|Some|Many|Several|Both|Dozens|Hundreds|Thousands|At least"
"""Words that have a capital only where they open a sentence."""

_WRAPPED_WIDTH = 120
_BLANK_LINE_OR_ITEM = re.compile(r"\n\s*\n|\n(?= *(?:[•·▪■●◦►▶*]|\d\d?[.)]) )")
# A line that starts in lower case, with a comma or inside a garbled character goes on from the last.
_LINE = re.compile(r"\n(?![ \t]*[a-zß-ÿ,;)™¦\ufffd])")
# An apostrophe that a tokeniser has parted from its word, or that stands for digits or letters, opens no quotation.
_APOSTROPHE = re.compile(r"['‘](?<!\w.)(?=(?:s|re|ve|ll|d|m|em|til|\d\ds?)\b)")
# Each kind of mark, as it opens or closes. Tokenised text has a space on both sides, so there it may do `either`.
_MARKS = {
    '"“”': re.compile(r'(?P<opens>“|(?<![^\s(\[—–])"(?=\S))|(?P<either>(?<!\S)")|["”]'),
    "'‘": re.compile(r"(?P<opens>‘|(?<!\S)'(?=\w))|(?P<either>(?<!\S)')|['’](?!\w)"),
    "(": re.compile(r"(?P<opens>\()|(?P<either>(?!))|\)"),
}
# sentencex would end no sentence after these plain words, and would end one inside "Ste.-Anne".
_PLAIN_WORD = re.compile(r"\b(?:[Mm]e|[Mm]ay|no|art|ill|OK|ok)(?=\. [\"“]?[A-Z])|\bSte?\.(?=-)")
_DATE_ALONE = re.compile(rf"[\W_]*(?:(?:{YEAR}|{DAY}{TH}|{MONTH})\b[ ,:–—-]*)+|\d\d?[.)]")
_TIME_GOES_ON = (
    rf"(?:{WEEKDAY})\b|(?:{MONTH})\.? \d"
    r"|\(?(?:[A-Z]{1,3}T|UTC)\b|(?:(?!The |At |This |That |By )[A-Z][a-z]+ ){1,3}[Tt]ime\b"
    r"|(?:Eastern|Pacific)\b(?! [A-Z])|Christmas (?:Day|Eve)|New Year['’]s"
)
_SHORT_TITLE = (
    "Ste?|Mt|Ft|Pt|Gov|Sen|Rep|Gen|Col|Lt|Maj|Capt|Sgt|Cpl|Spc|Pfc|Adm|Cmdr|Insp|Const|Cllr|Coun|Atty|Amb|Dr|Mr|Mrs|Ms"
    "|Prof|Rev|Dept|approx|^M|Mme"
)
_FALSE_ENDS = [
    (re.compile(rf"(?:{end})$"), re.compile(start))
    for end, start in (
        (r"\b(?:[A-Za-z]\.){2,}", _TIME_GOES_ON),  # "At 5 p.m. Tuesday"
        (rf"\b(?:{_SHORT_TITLE})\.", rf"(?!(?:{OPENERS}|A|But|In|On|Police)\b)\w"),  # "Alder-St. Brenna"
        (r"\b(?:\d+|\w)\.", r"[a-zß-öø-ÿčřšžα-ωа-я]"),  # "Den 14. juli"
        (r"[?!][\"”’']", r"(?:[A-Z]\w+ ){1,3}(?:asked|said|shouted|wrote|added)\.$"),  # '"Why?" Lee asked.'
        (r"\.", rf"\(?(?:{CREDIT_LABEL} |(?:AP|AFP) Photo|REUTERS/)"),  # A caption is known by its credit.
    )
]
"""How a piece ends and how the next one starts, where the two are one sentence."""


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Gives a text's sentences. A line that holds only a date, as in a chronology, joins the sentence under it."""
    from sentencex import segment

    sentences: list[str] = []
    for paragraph in _paragraphs(text):
        masked, end, first = _masked(paragraph), 0, len(sentences)
        pieces = list(segment(language, masked))
        for n, piece in enumerate(pieces, 1):
            start, end = end, masked.index(piece, end) + len(piece) if n < len(pieces) else len(masked)
            if not (sentence := " ".join(paragraph[start:end].split())):
                continue
            is_heading = sentences and len(sentences[-1]) < 24 and _DATE_ALONE.fullmatch(sentences[-1])
            if is_heading or (len(sentences) > first and _goes_on(sentences[-1], sentence)):
                sentences[-1] += " " + sentence
            else:
                sentences.append(sentence)
    return sentences


def _goes_on(sentence: str, piece: str) -> bool:
    """Tells whether a piece that sentencex has cut off belongs to the sentence before it."""
    if not any(map(str.isalnum, piece)):
        return True
    return any(start.match(piece) and end.search(sentence, max(0, len(sentence) - 12)) for end, start in _FALSE_ENDS)


def _paragraphs(text: str) -> list[str]:
    """Splits a text into paragraphs. Unless it is wrapped to a width each line is one, so a heading stays apart."""
    wrapped = max(map(len, text.split("\n"))) <= _WRAPPED_WIDTH
    return (_BLANK_LINE_OR_ITEM if wrapped else _LINE).split(text)


def _masked(paragraph: str) -> str:
    """Hides what would make sentencex fuse sentences, and keeps the paragraph's length.

    It never splits within quotation marks or brackets. So an opening mark without its partner becomes a letter, and a
    closing one a space, to stay with its sentence.
    """
    paragraph = _PLAIN_WORD.sub(lambda word: "x" * len(word[0]), _APOSTROPHE.sub("x", paragraph))
    stray: dict[int, str] = {}
    for signs, marks in _MARKS.items():
        opened = None
        for mark in marks.finditer(paragraph) if any(sign in paragraph for sign in signs) else ():
            if mark["opens"] or (mark["either"] and opened is None):
                opened = mark.start()
                stray[opened] = "X"
            elif opened is None:
                stray[mark.start()] = " "
            else:
                del stray[opened]
                opened = None
    if not stray:
        return paragraph
    return "".join(stray.get(at, letter) for at, letter in enumerate(paragraph))
