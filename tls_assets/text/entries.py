"""A scraped sentence as clean prose: without garbled characters, a page's furniture or a stray quotation mark."""

import re

from tls_assets.text.calendar import DAY, MONTH, TH, WEEKDAY
from tls_assets.text.cleaning import for_reading, repaired, untokenised

_TOKENISED = re.compile(r" [.,:;?](?: |$)| '(?:s|re|ve|ll|d|m)?(?: |$)|`")
_BULLET = re.compile(r"^(?:[\s•·▪■●◦►▶*>|#–—\ufffd]|-(?!\d|[LR][RSC]B-)|\.\.\.|…|\(?\d\d?[.)] (?=[A-Z]))+")

_MONTH = rf"(?:{MONTH})\b\.?"
_WEEKDAY = rf"(?:{WEEKDAY}|Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b"
_DATE = rf"(?:{_WEEKDAY},? )?(?:{DAY}{TH} {_MONTH}|{_MONTH} {DAY}{TH}\b)(?:,? \d\d(?:\d\d)?\b(?![.:]\d))?"
_CLOCK = r"\d\d?[.:]\d\d(?: ?[aApP]\.?[mM]\b\.?)?(?: (?:BST|GMT|UTC|[ECP][DS]?T|UK time)\b)?+"
_PLACE = r"[A-Z][A-Z.'/ -]{2,40}(?:,? [A-Z][\w.]*(?: [A-Z][\w.]*){0,2})?"
_DASH = r" ?(?:--?|[–—])(?: -)? ?"
_AGENCY = r"/[A-Z][\w-]*+(?: (?:Images|Photos?|Features|Press|Media|News)\b)?"
_CREDIT = rf"(?:[A-Z][\w.'’-]*+ ?){{1,4}}(?:(?:{_AGENCY})++|for the [A-Z]\w++)"
_STARTERS = "The|An|It|He|She|They|There|One|Two|Three|More|Some|Many|Several|Both|Dozens|Hundreds|Thousands|At least"
_FURNITURE = re.compile(
    "(?:"
    + "|".join(
        (
            # What stands before an agency's mark, a picture's credit or a time stamp is a heading or a caption.
            rf".*?\((?:Reuters|AP|AFP|CNN|UPI|Xinhua|Bloomberg|dpa)\){_DASH}",
            r"\((?:Reuters|AP|AFP|CNN|UPI)\)",
            rf".*?\b(?:Photograph|Photo|Picture|Image|Illustration|Credit)s?(?: by|:) {_CREDIT}",
            r".*?\((?:By [^()]*--|[^()]*\b(?:Photos?|Getty|Images)\b)[^()]*\)(?: \([^()]*\))?",
            rf".*?\| (?:{_DATE},? (?:at )?{_CLOCK}|{_CLOCK}, {_DATE})(?: \|)?",
            rf"(?:.*? Last updated at |{_DATE}[,;]? (?:at )?){_CLOCK}(?: \|)?",
            rf".*?{_DATE}; Page [A-Z]+\d+",
            rf"{_CLOCK}(?::|{_DASH})?(?<!\d)|\d\d:\d\d",
            rf"[^.]*?[a-z] {_PLACE}, {_DATE} --",
            # A caption or a pulled quotation has no full stop, so only a capital shows where the sentence starts.
            rf"[^.\"“]*?[a-z](?<!\bthe)(?<!\bof)(?= (?:{_STARTERS}) [a-z])",
            r"[\"“][^\"”]+[a-z][\"”](?= (?!I )[A-Z][a-z]+ [a-z]+ [a-z])",
            rf"{_PLACE}(?:, {_DATE})?(?: \([A-Z]\w+\))?(?: ?(?:--|[–—])| -(?: -)? )",
            rf"(?:Day|Week) (?:\d+|[a-z-]+) ?[:–—-](?: {_DATE}:?)?",
            rf"(?:{_DATE} ?(?::|{_DASH})|{_DATE}(?<=\d{{4}}))",
            r"(?i:update[d]?(?: \d+)?|breaking(?: news)?|exclusive|live|video|watch|latest|wrapup \d+) ?(?::|- ?)",
            r"(?:[A-Z][A-Z'’-]+ ){3,}(?=[A-Z][a-z]* [a-z])",
        )
    )
    + r") ?(?=[\"“'‘]?[A-Z\d])"
)
_TAIL = re.compile(
    rf"(?<=[\w.!?\"”])(?: (?:Photograph|Photo|Picture|Image|Credit): {_CREDIT}\.?|(?: {_DATE})? Last updated at "
    rf"{_CLOCK}| ?\[(?:\d+|citation needed)\]| (?:Read more|Continue reading)\W*)$"
)
_WHOLE = re.compile(r"[\"“'‘(\[]?[^\W_a-z].*(?<!\.\.)[.!?][\"”’')\]]*")
_CAPTION = re.compile(r"^(?i:caption|photo(?:graph)?|picture|image|file photo) ?:")
_AMOUNT = re.compile(r"([$£€][\d.,]+) (m|bn|tn)\b")
_OPENING = "‟"
_QUOTE = re.compile(f'( ?)(["“”{_OPENING}])( ?)')
_INTRODUCES = re.compile(r"(?::|\b(?:said|says|saying|added|adding|wrote|asked),)$")


def unbulleted(sentence: str) -> str:
    """The cleaning that suits every language."""
    return _BULLET.sub("", repaired(sentence)) or sentence


def cleaned(sentence: str) -> tuple[str, str]:
    """An English sentence, and what stood before it: a heading, a dateline or a caption."""
    text = unbulleted(sentence)
    text = whole = _TAIL.sub("", _untokenised(text) if _TOKENISED.search(text) else for_reading(text))
    while found := _FURNITURE.match(text):
        text = _BULLET.sub("", text[found.end() :])
    prose = _quotes_paired(_AMOUNT.sub(r"\1\2", text).replace(" - and - a-", "-and-a-"), tokenised=False).strip()
    return prose or sentence, whole.removesuffix(text)


def is_whole(prose: str) -> bool:
    """Tells whether cleaned text is a whole sentence, and no fragment or caption."""
    return bool(_WHOLE.fullmatch(prose)) and not _CAPTION.search(prose)


def _untokenised(text: str) -> str:
    """Quotation marks are paired here and hidden from `untokenised`, which pairs them by count alone."""
    text = _quotes_paired(text.replace("``", _OPENING).replace("''", '"'), tokenised=True)
    return untokenised(text.replace('"', _OPENING)).replace(_OPENING, '"').replace("# ", "£")


def _quotes_paired(text: str, *, tokenised: bool) -> str:
    """A quotation that runs over several sentences is opened and closed in each. A mark at either end that quotes
    nothing is a neighbour's, and goes."""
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
