"""Shortens a sentence for a dated entry, cutting words such as "on Monday" or "However," where the sense survives."""

import re
from datetime import date

from tls_assets.text.calendar import DAY_PART, MONTH, MONTH_NAMES, WEEKDAY, WEEKDAY_NAMES
from tls_assets.text.dates import DateMention, date_mentions
from tls_assets.text.entries import cleaned

_QUOTATION = re.compile(r"\"[^\"]*(?:\"|$)|“[^”]*(?:”|$)|(?<!\S)['‘]\w.*?['’](?!\w)")
# A bracket that denies or doubts changes the sense.
_BRACKET = re.compile(r" \((?![^()]*\b(?:not?|never|alleged\w*|unconfirmed|denie[sd])\b)[^()]{1,80}\)(?=[ ,.;:]|$)")
_LINK = re.compile(
    r"^(?:But|And|(?:However|Meanwhile|Also|Separately|(?:On t|Later t|Earlier t|T)h(?:e|at)(?: same)? day),) (?=\w)"
)

_NEAR_DAY = re.compile(
    rf"(?:(?:last|this(?: past)?) )?(?:{WEEKDAY}|yesterday|today|tonight|{DAY_PART})(?: (?:{DAY_PART}))?", re.I
)
_LEAD_IN = re.compile(r"(?:\b(?:earl(?:y|ier)|later?) )?(?:\bon )?$", re.I)
# The day is only a part of the phrase, as in "Monday's vote", "Monday and Tuesday" and "Monday at 5".
_PHRASE_GOES_ON = re.compile(
    rf"[^\s.,;:]|,? (?:\d|(?:and|to|into) (?:\w+ )?(?:{WEEKDAY}|today|tomorrow|{DAY_PART})|or |through|(?:{MONTH})\b"
    r"|of |the \d|local|at \d|(?:last|this|next) week|(?:\w+ ){1,2}time\b)"
)
_NO_SUBJECT = re.compile(
    r",? (?:and|when|which|though|however|is|was|will|[cw]ould|may|ha[sd]|saw|marks|[a-z]+ed|brought|came|began)\b"
)
# After these the day is an object, part of a name or what an adverb rests on.
_GOVERNS = (
    "of|by|until|till|since|from|for|to|before|after|through|than|between|the|an?|this|that|last|next|every|each|in"
    "|into|at|with|on|following|previous|called|declared|dubbed|his|her|their|its|about"
)
_NEEDS_A_DAY = re.compile(
    rf"\b(?:{_GOVERNS}|and|or|but|as|is|was|were|be|early|earlier|late|later|only|even|due|very|just|much|also|again"
    r"|day|final|first|same|old"
    r"|born|place|effect|came|comes?|beg[aiu]ns?|start(?:s|ed)?|end(?:s|ed)?|happened|occurred|scheduled|expected"
    r"|(?:which|who|that)(?: \w+){1,3}|[a-z]{2,}(?<!meet)(?<!hear)(?<!rul)(?<!brief)ing)$",
    re.I,
)
# "A report published on Monday" needs its day, where "the report was published on Monday" doesn't.
_PARTICIPLE = re.compile(
    r"\b(?:[a-z]+ed|broadcast|held|made|shown|given|sent|taken|written|seen|shot|found|heard|read|struck|won|sold|"
    r"brought|caught|drawn|paid|set|put|cast|begun|met|lost|hit|run)(?: (?:out|up|down|off|online|here|live|\w+ly))?$"
)
_MAIN_VERB = re.compile(
    r"\b(?:(?:is|are|was|were|be|been|ha[sd]|have)(?: \w+ly| also| not)? \w+(?: \w+)?|died|resigned|ruled|agreed|voted"
    r"|appeared|arrived|returned|testified|warned|admitted|insisted|collapsed|erupted|crashed|emerged)$"
)
_COMPLEMENT = re.compile(r" (?:that|he|she|it|they|an?|the|his|her|its|their|when|after|as|by|in|at|for|to|with)\b")
_BEFORE_A_NOUN = re.compile(rf" (?:{WEEKDAY})(?: (?:{DAY_PART}))?+(?!{_COMPLEMENT.pattern}|{_NO_SUBJECT.pattern}) \w")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were)$")
_VERB_GOES_ON = re.compile(r" (?:[a-z]+(?:ed|ing)|found|sworn|given|told|held|shot|due|set)\b")

_COUNTS_FROM_TODAY = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|(?:last|this) (?:{DAY_PART})|\w+ days? ago)\b", re.I
)
_COUNTS_FROM_NOW = re.compile(r"\b(?:last|this|next|ago)\b", re.I)
_NO_PREPOSITION = re.compile(rf"(?:\b(?:{_GOVERNS}|early|late)|['’]s) $", re.I)


def trimmed(sentence: str, day: date, published: date) -> str:
    """Gives an English sentence of an article as an entry of `day`.

    Furniture, asides in brackets and an opening "But" go. So does "on Monday", if that is the entry's day and the
    grammar allows it. Words that count from publication, such as "yesterday", are otherwise replaced by the time that
    they mean. What is quoted stays as it was said.
    """
    prose, _ = cleaned(sentence)
    text = _LINK.sub("", _BRACKET.sub(lambda aside: aside[0] if _is_quoted(prose, aside.start()) else "", prose))
    mentions = date_mentions(text, published)
    # Beside another near day, as in "was arrested on Monday and charged on Tuesday", the entry's day tells something.
    is_alone = [m.day for m in mentions if m.day and not any(map(str.isdigit, text[m.start : m.end]))] == [day]
    for mention in reversed(mentions):
        if not _is_quoted(text, mention.start):
            shorter = _without_day(text, mention) if is_alone and mention.day == day <= published else None
            text = shorter or _with_time_named(text, mention, day, published)
    return text[:1].upper() + text[1:] if prose[:1].isupper() else text


def _is_quoted(text: str, at: int) -> bool:
    return any(quotation.start() <= at < quotation.end() for quotation in _QUOTATION.finditer(text))


def _without_day(text: str, mention: DateMention) -> str | None:
    """Cuts out "on Monday" or "yesterday". Gives None where the sentence needs those words."""
    before, after = _LEAD_IN.sub("", text[: mention.start], count=1).rstrip(), text[mention.end :]
    if not _NEAR_DAY.fullmatch(text, mention.start, mention.end) or _PHRASE_GOES_ON.match(after):
        return None
    if _BEFORE_A_NOUN.match(text, len(before)):
        return None
    if not before:
        return None if _NO_SUBJECT.match(after) else after.lstrip(", ") or None
    if before.endswith(","):
        return before + after if after[:1] == " " and after[1:2].islower() else None
    if _AUXILIARY.search(before) and _VERB_GOES_ON.match(after):
        return before + after
    if not before[-1].isalnum() or _NEEDS_A_DAY.search(before):
        return None
    if _PARTICIPLE.search(before) and not (_MAIN_VERB.search(before) or _COMPLEMENT.match(after)):
        return None
    return before + after


def _with_time_named(text: str, mention: DateMention, day: date, published: date) -> str:
    """Replaces "yesterday" by "on Monday", and "last year" by "in 2010" where it would mislead in an entry of `day`."""
    before, words, after = text[: mention.start], text[mention.start : mention.end], text[mention.end :]
    is_stale = _COUNTS_FROM_NOW.search(words) and mention.value not in [m.value for m in date_mentions(words, day)]
    # The tagger gives "this July" its year by the sentence's tense, which may be wrong. In the same year it can stay.
    is_stale = is_stale and not (published.year == day.year and re.fullmatch(rf"[Tt]his (?:{MONTH})", words))
    is_title = before and words[0].isupper() and before.rstrip()[-1] not in ".:"
    if is_title or not (is_stale or _COUNTS_FROM_TODAY.search(words)):
        return text
    if mention.day and abs((mention.day - day).days) < 7 and not any(map(str.isdigit, words)):
        part = re.search(rf"(?:{DAY_PART})$", words)
        preposition, name = "on", WEEKDAY_NAMES[mention.day.weekday()] + (f" {part[0]}" if part else "")
    else:
        year, *rest = mention.value.split("-")
        parts = [year, *(MONTH_NAMES[int(month) - 1] for month in rest[:1]), *(n.lstrip("0") for n in rest[1:])]
        preposition, name = "on" if mention.day else "in", " ".join(reversed(parts))
    is_noun = _NO_PREPOSITION.search(before) or after[:1] in ("'", "’") or (not before and _NO_SUBJECT.match(after))
    return before + (name if is_noun else f"{preposition} {name}") + after
