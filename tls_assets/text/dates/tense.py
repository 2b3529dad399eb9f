"""Tells whether the clause around a date looks back or ahead, which settles the day of "Monday" or "3 May"."""

import re

_ON_A_SCHEDULE = (
    r"(?:(?:resume|(?:re)?open|(?:re)?convene|continue|begin)s?|starts|takes? (?:effect|place)"
    r"|(?:go|goes|heads?) to the polls|returns to court|faces (?:sentencing|trial))"
)
_MAYBE = (
    r"(?:could|may|might|should|must)(?= (?!(?:not|n['’]t|have|n?ever|be heard|be seen|hear|see|smell) )[a-z])"
    r"|(?:likely|forecast|poised|bailed) to"
)
_AHEAD = (
    r"will|wo ?n['’]t|['’]ll|shall|would|upcoming|tomorrow|next"
    r"|(?<!had been )(?:(?:scheduled|slated|planned|due|expected) (?:to|for|on|in|back)|set (?:to|for))"
    r"|(?:is|are) (?:due|expected|scheduled)"
    r"|(?:is|are|was|were) to|(?:plans?|intends?|hopes?|expects?|going|about|prepar(?:es?|ing)) to"
    r"|(?<!was )(?<!were )(?:(?:fit|cleared|available|eligible) to (?:face|play|start|race)|(?:fit|in doubt) for)"
    r"|ahead of|in advance of|(?:postponed|adjourned|delayed|extended|has|have) (?:until|till|to)"
    r"|payable|effective|expires?|begins|starts|opens|resumes|meets|takes effect|reopens|convenes|gathers"
    r"|(?:ordered|summoned|remanded) to (?:appear|attend|return)|(?:runs?|lasts?|remains? \w+) (?:until|till|through)"
    rf"|(?:is|are|starting|beginning|(?<!to )(?<!not )(?<!was )(?<!were ){_ON_A_SCHEDULE})(?= (?:on )?$)"
)
# "They agreed to meet on Monday" may date the agreement or the meeting. "On Monday they agreed to meet" is past.
_PROMISED = r"(?:agreed|promised|pledged|vowed|threatened|offered|told|asked) to(?! (?:the|an?|its|his|her|their) )"
_BACK = (
    r"[a-z]+[a-df-z]ed|agreed|freed|was|were|had|did|said|told|took|made|came|went|gave"
    r"|began|held|met|left|won|lost|fell|rose|saw|sent"
    r"|found|got|put|hit|shot|struck|broke|spoke|led|sold|bought|paid|ran|drew|flew|fled|wrote|became|brought|sank"
    r"|stood|heard|spent|sought|sat|dug|shook|burst|kept|felt|knew|grew|threw|caught|fought|swore|withdrew|undertook"
    r"|ate|awoke|bled|blew|bore|built|burnt|chose|clung|crept|dealt|drank|drove|fed|flung|forbade|forgot|froze|hid"
    r"|hung|laid|leapt|learnt|lent|lit|meant|oversaw|overtook|overthrew|rang|rode|sang|slept|slid|sped|spun|stole|stuck"
    r"|sunk|swam|swept|swung|taught|thought|tore|upheld|wept|withheld|woke|wore|could ?n(?:ot|['’]t)"
    r"|since|after|following"
)
# These look the same in every tense, so they count only where nothing else does.
_PERHAPS_BACK = re.compile(
    r"\b(?<!to )(?:beat|broadcast|cast|cut|hurt|quit|read|set|shed|shut|split|spread|upset|been|born|broken|chosen"
    r"|driven|fallen|given|gone|seen|shown|slain|spoken|stolen|sworn|taken|thrown|torn|withdrawn|written|earlier)\b"
)
_CUE = re.compile(rf"\b(?=[a-z'’][a-z])(?:(?P<ahead>{_AHEAD})|(?P<maybe>{_MAYBE})|{_PROMISED}|(?P<back>{_BACK}))\b")
# "will be buried", "to be released", "is expected to have finished": the participle carries no tense of its own.
_PARTICIPLE = re.compile(r"\b(?:be|being|to have|will have|the|a|an|its|his|her|their)(?: \w+ly)? $")
_SENTENCE_END = re.compile(r"(?:[a-z]{3}|\d\d| )[.!?][\"'”’]* +(?=[A-Z\"“`])|\n")
# "..., an analyst said" has a tense of its own, which tells nothing of "this Friday".
_ATTRIBUTION = re.compile(r" ?,[\"'”’ ]* (?:[\w.'’-]+ ){1,6}(?:said|added|reported|announced|told)\b")
_NEW_CLAUSE = "was|were|had|said|says|after|since|following|that|which|who|when|about|over|of|from|than|as"
_SAME_CLAUSE = rf"(?: (?!(?:{_NEW_CLAUSE})\b)[\w'’.-]+)"
_SURELY_AHEAD = re.compile(
    r"(?:\b(?:will|shall|wo ?n['’]t|(?:plans?|intends?) to|(?:is|are) (?:(?:now )?(?:due|set|expected|scheduled|slated"
    rf"|going) (?:to|for)|to))|['’]ll){_SAME_CLAUSE}{{1,12}} $|\b(?:has|have) until $"
    rf"|\b(?:(?:is|are) (?:due|set|scheduled|planned|expected)(?: for| back)?|{_ON_A_SCHEDULE}) (?:on )?$"
)
_PERHAPS_AHEAD = re.compile(
    rf"\b(?:would(?! (?:not|n['’]t|have) )|{_MAYBE}){_SAME_CLAUSE}{{1,8}} (?:as (?:soon|early) as )?$"
)
_PUT_OFF = re.compile(
    r"\b(?<!had )(?<!had been )(?:(?:postponed|adjourn(?:ed|s)|delayed|put off|extended|rescheduled|moved|remanded"
    rf"|(?:put|pushed) back){_SAME_CLAUSE}{{0,6}} (?:until|till|to|for)|(?:given|gave){_SAME_CLAUSE}{{0,4}} until"
    rf"|(?<!was )(?<!were )(?:set|scheduled|planned|called){_SAME_CLAUSE}{{0,6}} for) $"
)
_WILL_FOLLOWS = re.compile(r" ?,? (?:[\w'’.-]+ ){1,6}will\b")
_POSSESSIVE = re.compile(r"(?: night| morning| evening| afternoon)? ?['’]s\b")
_FIXTURE = re.compile(r" ?['’]s (?:[\w-]+ ){0,3}(?:race|match|game|final|tie|vote|election|summit|meeting|hearing)")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]{4}")
_REACH, _NEAR, _LONGEST_CUE = 200, 50, 10


def sentence_start(text: str, at: int) -> int:
    """Finds where the sentence that holds the position `at` starts."""
    begin = max(0, at - _REACH)
    return max((end.end() for end in _SENTENCE_END.finditer(text, begin, at + 1) if end.end() <= at), default=begin)


def surely_ahead(text: str, start: int, end: int) -> bool:
    """Tells whether a future verb governs a mention, with no other clause between them."""
    if _POSSESSIVE.match(text, end):
        return False
    before = text[sentence_start(text, start) : start]
    if before in ("On ", "From ", "Starting ", "Starting on "):
        return bool(_WILL_FOLLOWS.match(text, end) and looks_ahead(text, start, end))
    return bool(_SURELY_AHEAD.search(before) and looks_ahead(text, start, end))


def is_put_off(text: str, start: int, end: int) -> bool:
    """Tells whether a past verb sets a day that is still to come, as in "adjourned until Monday"."""
    if not text.endswith(("until ", "till ", "to ", "for "), 0, start) or _POSSESSIVE.match(text, end):
        return False
    return bool(_PUT_OFF.search(text, sentence_start(text, start), start))


def perhaps_ahead(text: str, start: int, end: int) -> bool:
    """Tells whether "would", "could" or the like governs a mention."""
    found = _PERHAPS_AHEAD.search(text, max(0, start - 2 * _NEAR), start)
    return bool(found and found.start() >= sentence_start(text, start) and not _POSSESSIVE.match(text, end))


def perhaps_back(text: str, start: int, end: int) -> bool:
    """Tells whether a mention seems past though no verb shows it, as in "Monday's vote" or "he quit on Monday"."""
    sentence = text[sentence_start(text, start) : end] + _SENTENCE_END.split(text[end : end + _NEAR], maxsplit=1)[0]
    return bool(_POSSESSIVE.match(text, end) or _PERHAPS_BACK.search(sentence))


def looks_ahead(text: str, start: int, end: int) -> bool | None:
    """Gives True if a mention lies in the future, False if in the past, and None if its sentence doesn't tell.

    The nearest cue before the mention decides. A mention that opens its sentence takes the first cue after it.
    """
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start].rpartition("\n")[2])[-1]
    # A capital within a sentence marks a name, such as May or Ahmed, unless the other words have one too.
    cased = str if _LOWER_CASE_WORD.search(before) else str.lower
    before = cased(before[:2].lower() + before[2:])
    # The nearest cue is mostly within a few words, which spares scanning the rest.
    for begin in (len(before) - _NEAR, 0) if len(before) > 2 * _NEAR else (0,):
        for cue in reversed(list(_CUE.finditer(before, begin))):
            if not cue["back"]:
                return True if cue["ahead"] else None
            if cue.start() < begin + _LONGEST_CUE and begin:
                break
            if not _PARTICIPLE.search(before, max(0, cue.start() - 24), cue.start()):
                return False
    after = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    first = None if before.endswith("this ") and _ATTRIBUTION.match(after) else _CUE.search(cased(after))
    if not first and before.endswith("before ") and _FIXTURE.match(after):
        return True  # "Two rowers join the squad before Saturday's race."
    return bool(first["ahead"]) if first and not first["maybe"] else None
