"""Cuts that leave a sentence whole and true: datelines, brackets, and the words for the day that its entry states."""

import re
from datetime import date

from tls_assets.text.cleaning import as_prose

_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_PART = r"(?: (?:morning|afternoon|evening|night))?"
_DAY = (
    rf"(?:(?:[Ee]arl(?:y|ier)|[Ll]ater?) )?(?:(?:[Oo]n )?{_WEEKDAY}{_PART}|[Yy]esterday{_PART}|[Tt]oday|[Tt]onight"
    r"|[Ll]ast night)"
)
_DATELINE = re.compile(
    r"^(?:[^.]{0,40}?\((?:[A-Z][A-Za-z]+ ?){1,3}\) ?(?:--?|[–—])"
    rf"|(?:.{{0,40}}? )?\d\d? {_MONTH} \d{{4}} \d\d[.:]\d\d (?:BST|GMT|UTC|[ECP][DS]?T)"
    r"|[A-Z][A-Z.' ]{3,30}(?:, [A-Z][\w. ]{1,25})? ?(?:--|[–—]| - )"
    rf"|{_MONTH} \d\d?(?:, \d{{4}})? ?(?:--?|[–—:])) ?(?=[A-Z\"“])"
)
# A bracket that denies or doubts changes the sense.
_BRACKET = re.compile(r" \((?![^()]*\b(?:not?|never|alleged\w*|unconfirmed|denie[sd])\b)[^()]{1,80}\)(?=[ ,.;:]|$)")
_GOES_ON = (
    rf"(?!,? (?:\d|(?:and|to) (?:on )?{_WEEKDAY}|or |through|{_MONTH} \d|of |the \d|local|at \d|Times|Telegraph))"
)
_OPENING_DAY = re.compile(rf"^(?:On {_WEEKDAY}{_PART}{_GOES_ON},?|{_DAY}{_GOES_ON},) (?!and |when |which )(?=\w)")
_INNER_DAY = re.compile(
    rf"(?:(?<=\w) {_DAY}(?=[.,;:]?(?: |$))|(?<=,) {_DAY}(?= [a-z]))(?! (?:morning|afternoon|evening|night)){_GOES_ON}"
)
# After these the day is an object, part of a name or what an adverb rests on, and can't go.
_NEEDS_IT = re.compile(
    r"\b(?:of|by|until|till|since|from|for|to|and|or|before|after|through|than|as|between|the|an?|this|that|last|next"
    r"|every|each|in|into|at|with|is|was|were|be|on|early|earlier|late|later|only|even|beginning|starting|ending|due"
    r"|following|previous|called|declared|dubbed|his|her|their|its|black|bloody|good|super|ash|palm|easter|usa|mail"
    r"|very|just|much)$",
    re.I,
)
_QUOTATION = re.compile(r'("[^"]*(?:"|$)|“[^”]*(?:”|$))')


def trimmed(sentence: str, mentions: list[str], day: date) -> str:
    """For an entry of `day`. If the sentence mentions no other, "on Monday" tells nothing more."""
    on_its_day = {mention for mention in mentions if len(mention) == 10} == {str(day)}
    text = _DATELINE.sub("", as_prose(sentence))
    if on_its_day and (rest := _OPENING_DAY.sub("", text)) != text:
        text = rest[:1].upper() + rest[1:]
    # What is quoted stays as it was said.
    parts = _QUOTATION.split(text)
    for n in range(0, len(parts), 2):
        parts[n] = _BRACKET.sub("", parts[n])
        if on_its_day:
            parts[n] = _INNER_DAY.sub(
                lambda day: day[0] if _NEEDS_IT.search(day.string, 0, day.start()) else "", parts[n]
            )
    return "".join(parts).strip() or sentence
