"""Turns a scraped sentence into prose that can be an entry: no dateline, caption or stray quotation mark."""

import re
from functools import cache

import regex

from tls_assets.text.calendar import DAY, MONTH, SHORT_WEEKDAY, TH, WEEKDAY, YEAR, ZONE
from tls_assets.text.cleaning import for_reading, repaired, untokenised
from tls_assets.text.sentences import CREDIT_LABEL, OPENERS

_TOKENISED = re.compile(r" [.,:;?](?: |$)| '(?:s|re|ve|ll|d|m)?(?: |$)|`")
_BULLET = re.compile(r"^(?:[\s•·▪■●◦►▶*>|#–—\ufffd]|-(?!\d|[LR][RSC]B-)|\.\.\.|…|\(?\d\d?[.)] (?=[A-Z]))+")

_MONTH = rf"(?:{MONTH})\b\.?"
_DATE = (
    rf"(?:(?:{WEEKDAY}|{SHORT_WEEKDAY})\b,? )?(?:{DAY}{TH} {_MONTH}|{_MONTH} {DAY}{TH}\b)"
    r"(?:,? \d\d(?:\d\d)?\b(?![.:]\d))?"
)
_CLOCK = rf"\d\d?[.:]\d\d(?: ?[aApP]\.?[mM]\b\.?)?(?: (?:{ZONE}|UK time)\b)?+"
_DASH = r" ?(?:--?|[–—―])(?: -)? ?"
_AGENCY = r"/[A-Z][\w-]*+(?: (?:Images|Photos?|Features|Press|Media|News)\b)?"
_CREDIT = rf"(?:[A-Z][\w.'’-]*+ ?){{1,4}}(?:(?:{_AGENCY})++|for the [A-Z]\w++)"
_NAME = r"\p{Lu}[\p{L}.'’-]*+(?:(?: (?:de|del|da|es|am|upon|on))?[ /]\p{Lu}[\w.'’-]*+){0,3}"
_CITY = r"\p{Lu}[\p{Lu}.'’/ -]{2,40}"
_REGION_AND_DAY = rf"(?:, {_NAME}){{0,2}}(?:,? (?:{_DATE}|\d\d?\.? \w+\.?(?: {YEAR})?))?"
_SOURCE = r"(?:\([\w ./&-]{2,30}\)|/[\w -]{2,40}/)"
_BREAK = r"(?: ?(?:--|[–—―])| -(?: -)? | \|)"
_STARTS = r" ?(?=[\"“„«'‘¿]? ?[\p{Lu}\d])"
# A name and a colon may also tell who is speaking, and a dash may open an aside.
_NOT_SPEECH = r"(?! (?:.*\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b|[\"“]))(?=.*\.\W*$)"
_STATEMENT = rf"{_NOT_SPEECH}(?= .{{30}})(?=.*(?:ed|\bsaid|\bwas|\bha(?:s|ve)|\bwill) )"
_LABEL = r"(?i:caption|(?:file )?(?:photo(?:graph)?|picture|image)s?(?: caption)?|pictured|above|below|file|correction)"
_SUBJECTS = "A|Police|Officials|Authorities|Investigators|Rescuers|Protesters|Prosecutors|Residents|Divers|Crews"
_DATELINES = (
    # "Keld (dpa) -", "KELD, Norland —" and "KELD (AP)".
    rf"{_NAME}{_REGION_AND_DAY}(?:{_DASH})? ?{_SOURCE}(?:\.?{_BREAK}|\.-| ?:)(?!.* [–—] )",
    rf"{_CITY}(?:,? {_NAME})?{_REGION_AND_DAY}(?:{_DASH})?(?: ?{_SOURCE})?{_BREAK}",
    rf"{_CITY}{_REGION_AND_DAY} {_SOURCE}(?= (?:{OPENERS}|{_SUBJECTS})\b)",
    # "Port Alder:", "PORT ALDER:", "Keld, 24 March:" and "March 15, 2021 /Newswire/ -".
    rf"{_NAME}{_REGION_AND_DAY}(?: ?:|{_BREAK}(?!.*(?:[–—]|--| - ))){_STATEMENT}",
    rf"{_CITY}{_REGION_AND_DAY} ?:{_NOT_SPEECH}|{_NAME}, {_DATE}(?: ?:| {_SOURCE}(?= \p{{Lu}}))",
    rf"(?:{_DATE} )?{_SOURCE}{_BREAK}",
)
_DATELINE = rf"(?!{_LABEL}\b)(?:{'|'.join(_DATELINES)}){_STARTS}"
_ENGLISH_FURNITURE = (
    # What stands before an agency's mark, a picture's credit or a time stamp is a heading or a caption.
    rf".*?\((?:Reuters|AP|AFP|CNN|UPI|Xinhua|Bloomberg|dpa)\){_DASH}",
    r"\((?:Reuters|AP|AFP|CNN|UPI)\)|.*?\bBy (?:the )?[\w ]{2,20} Staff(?: Writers?)?",
    rf".*?\b{CREDIT_LABEL} {_CREDIT}",
    r".*?\((?:By [^()]*--|[^()]*\b(?:Photos?|Getty|Images)\b)[^()]*\)(?: \([^()]*\))?",
    rf".*?\| (?:{_DATE},? (?:at )?{_CLOCK}|{_CLOCK}, {_DATE})(?: \|)?",
    rf"(?:.*? Last updated at |Updated (?:at )?|{_DATE}[,;]? (?:at )?){_CLOCK}(?: \|)?",
    rf".*?{_DATE}; Page [A-Z]+\d+",
    rf"{_CLOCK}(?::|{_DASH})?(?<!\d)|\d\d:\d\d",
    rf"[^.]*?[a-z] {_CITY}(?:,? {_NAME})?, {_DATE} --",
    # A caption or a pulled quotation has no full stop, so only a capital shows where the sentence starts.
    # After another capital, as in "Formula One cars", it may be part of a name.
    rf"(?!{YEAR})[^.\"“]*?[a-z](?<!\b(?:[Tt]he|of))(?= (?:{OPENERS}) [a-z])(?!(?<=[A-Z]\w*) (?:It|One|Two|Three) )",
    r"[\"“][^\"”]+[a-z][\"”](?= (?!I )[A-Z][a-z]+ [a-z]+ [a-z])",
    # A heading or a dateline in capitals, with no mark after it.
    r"(?:[A-Z][A-Z'’-]+ ){3,}(?=[A-Z][a-z]* [a-z])",
    rf"[A-Z]{{3,}}(?: [A-Z]{{2,}})?(?:, {_NAME})?(?= (?:{OPENERS}|{_SUBJECTS}) [a-z\d])",
    # The headings of a chronology or a live blog.
    rf"(?:Day|Week) (?:\d+|[a-z-]+) ?[:–—-](?: {_DATE}:?)?",
    rf"(?:{YEAR}:? )?(?:{DAY}{_DASH})?{_DATE}(?:{_DASH}{DAY}\b)?+(?: ?:|{_DASH}|(?= [\"“A-Z](?!ttack|ovement|ommis)))",
    r"(?i:update[d]?(?: \d+)?|breaking(?: news)?|exclusive|live|video|watch|latest|wrapup \d+) ?(?::|- ?)",
)
_FURNITURE = rf"(?:{'|'.join(_ENGLISH_FURNITURE)}){_STARTS}|{_DATELINE}"
# These two take a tenth of a second to compile, and most commands need neither.
_compiled = cache(regex.compile)
_TAIL = re.compile(
    rf"(?<=[\w.!?\"”])(?:(?: {_DATE})? Last updated at {_CLOCK}| ?\[(?:\d+|citation needed)\]"
    r"| (?:Read more|Continue reading)\W*| ?[–|-] (?:video|audio|podcast|in pictures))$"
)
_WHOLE = re.compile(rf"(?!(?:{_MONTH} )?{YEAR} ?[:A-Z])[\"“'‘(\[]?[^\W_a-z].*(?<!\.\.)[.!?][\"”’')\]]*")
_CAPTION = re.compile(
    rf"^{_LABEL} ?[:–—-]|\b{CREDIT_LABEL} [A-Z]|\bREUTERS/|\b(?:AP|AFP) Photo|/Getty"
    r"|(?:, |\()(?:(?:second|third|far|top|front) (?:from )?)?(?:left|right|cent(?:re|er)|pictured\b[\w ]*|[LR])[,)]"
    r"|\b[Ii]n this (?:\S+ ){0,5}(?:photo|image)\b|\b(?:is|are) (?:seen|pictured|shown) (?!as\b|to\b|by\b)"
)
_AMOUNT = re.compile(r"([$£€][\d.,]+) (m|bn|tn)\b")
_OPENING = "‟"
_QUOTE = re.compile(f'( ?)(["“”{_OPENING}])( ?)')
_INTRODUCES = re.compile(r"(?::|\b(?:said|says|saying|added|adding|wrote|asked),)$")


def unbulleted(sentence: str) -> str:
    """Gives a sentence in any language without its bullet or dateline."""
    text = _BULLET.sub("", repaired(sentence))
    dateline = _compiled(_DATELINE).match(text)
    return text[dateline.end() if dateline else 0 :] or sentence


def cleaned(sentence: str) -> tuple[str, str]:
    """Gives an English sentence as prose, and the heading, dateline or caption that stood before it."""
    text = _BULLET.sub("", repaired(sentence))
    text = whole = _TAIL.sub("", _untokenised(text) if _TOKENISED.search(text) else for_reading(text))
    while found := _compiled(_FURNITURE).match(text):
        text = _BULLET.sub("", text[found.end() :])
    prose = _quotes_paired(_AMOUNT.sub(r"\1\2", text).replace(" - and - a-", "-and-a-"), tokenised=False).strip()
    return prose or sentence, whole.removesuffix(text)


def is_whole(prose: str) -> bool:
    """Tells whether cleaned text is a whole sentence, and no fragment or caption."""
    return bool(_WHOLE.fullmatch(prose)) and not _CAPTION.search(prose)


def _untokenised(text: str) -> str:
    """Undoes tokenisation. Quotation marks are paired here, since `untokenised` pairs them by their count alone."""
    text = _quotes_paired(text.replace("``", _OPENING).replace("''", '"'), tokenised=True)
    return untokenised(text.replace('"', _OPENING)).replace(_OPENING, '"').replace("# ", "£")


def _quotes_paired(text: str, *, tokenised: bool) -> str:
    """Gives each quotation mark in a sentence its partner.

    A quotation that runs over several sentences is opened and closed in each. A mark at either end that quotes nothing
    belongs to a neighbouring sentence, and goes.
    """
    parts: list[str] = []
    end, opened = 0, ""
    marks = list(_QUOTE.finditer(text))
    for n, mark in enumerate(marks):
        before, after = text[: mark.start()], text[mark.end() :]
        parts.append(text[end : mark.start()])
        end = mark.end()
        if mark[2] != '"':
            opens = mark[2] != "”"
        elif not before or not after:
            opens = bool(after)
        elif bool(mark[1]) != bool(mark[3]) and not tokenised:
            opens = bool(mark[1])
        else:
            opens = not opened and (before[-1] not in ",.?!" or bool(_INTRODUCES.search(before.replace(" ,", ","))))
        if opens and (before or n + 1 < len(marks)) and after:
            parts.append(mark[1] + mark[2])
            opened = mark[2]
        elif not opens and opened:
            parts.append(mark[2] + mark[3])
            opened = ""
        elif not opens and n == 0 and before.endswith((",", "?", "!")) and after:
            parts = ['"' if mark[2] == '"' else "“", *parts, mark[2] + mark[3]]
        elif before[-1:].isdigit() and not mark[1]:
            parts.append(mark[0])  # Inches.
        else:
            parts.append(" " if before and after else "")
    return "".join(parts) + text[end:] + ("”" if opened == "“" else '"' if opened else "")
