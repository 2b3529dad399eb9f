"""Sentences. sentencex finds them, and this mends the places where news text misleads it."""

import re

_WRAPPED_WIDTH = 120
_BLANK_LINE = re.compile(r"\n\s*\n")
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
_ABBREVIATION = re.compile(r"\b(?:[A-Za-z]\.){2,}$")
_TIME_GOES_ON = re.compile(
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
    r"|\(?(?:[A-Z]{1,3}T|UTC)\b|(?:(?!The |At |This |That |By )[A-Z][a-z]+ ){1,3}[Tt]ime\b"
    r"|(?:Eastern|Pacific)\b(?! [A-Z])|Christmas (?:Day|Eve)|New Year['’]s"
)


def split_sentences(text: str, language: str = "en") -> list[str]:
    from sentencex import segment

    sentences: list[str] = []
    for paragraph in _paragraphs(text):
        masked, end, first = _without_stray_marks(paragraph), 0, len(sentences)
        pieces = list(segment(language, masked))
        for n, piece in enumerate(pieces, 1):
            start, end = end, masked.index(piece, end) + len(piece) if n < len(pieces) else len(masked)
            if not (sentence := " ".join(paragraph[start:end].split())):
                continue
            if len(sentences) > first and _goes_on(sentences[-1], sentence):
                sentences[-1] += " " + sentence
            else:
                sentences.append(sentence)
    return sentences


def _goes_on(sentence: str, piece: str) -> bool:
    """sentencex ends a sentence at "5 p.m." even when its day follows, which would part a date from its verb."""
    return not any(map(str.isalnum, piece)) or bool(_TIME_GOES_ON.match(piece) and _ABBREVIATION.search(sentence[-12:]))


def _paragraphs(text: str) -> list[str]:
    """Unless the text is wrapped to a width, a line is a paragraph, so a caption or a heading stays by itself."""
    wrapped = max(map(len, text.split("\n"))) <= _WRAPPED_WIDTH
    return (_BLANK_LINE if wrapped else _LINE).split(text)


def _without_stray_marks(paragraph: str) -> str:
    """sentencex never splits within quotes or brackets, so a mark without its partner would fuse sentences.

    The length stays the same. An opening mark becomes a letter and a closing one a space, to stay with its sentence.
    """
    paragraph = _APOSTROPHE.sub("x", paragraph)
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
