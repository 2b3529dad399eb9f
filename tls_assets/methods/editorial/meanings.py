"""Classes of English words that news uses alike, and the phrases in which it tells a story's turning points."""

import re
from functools import lru_cache

import Stemmer

_CLASSES = {
    "turning point": (
        "abdicate abolish acquit acquittal annex arrest assassinate assassination bankrupt bankruptcy capsize capture "
        "charge collapse convict conviction coup dead death demolish depose derail destroy devastate die dissolve "
        "drown elect erupt execute explode explosion extradite fled flee guilty impeach impeachment imprison "
        "inaugurate inauguration indict indictment invade jail kill nationalise nationalize oust overthrew overthrow "
        "overthrown overturn pardon quash quit re-elect reelect resign resignation sack sank sentence sink sunk "
        "surrender sworn topple verdict victory win won"
    ),
    "decision": (
        "accept adopt agree appoint approve authorise authorize award ban bar block cancel clear declare defeat "
        "dismiss drop end file fine fire free grant halt impose launch lift lose lost name nominate order pass plead "
        "ratify reject release remand reopen replace restore revoke rule seize settle sign sue suspend uphold upheld "
        "veto vote withdraw withdrew withdrawn"
    ),
    "doing": (
        "appear arrive attack attend began begin begun bomb clash crash demonstrate detain discover flew gather held "
        "hit hospitalise hospitalize injure introduce issue march meet met open protest publish raid rally resume "
        "return riot send sent shoot shot storm strike struck submit test testify tour travel unveil visit wound"
    ),
    "statement": (
        "accuse acknowledge admit announce apologise apologize appeal call concede condemn confirm criticise "
        "criticize defend demand denounce deny endorse offer pledge promise propose reveal threaten urge vow warn"
    ),
    "remark": (
        "add argue ask claim comment describe explain insist note recall remark reply said say speak spoke stress "
        "suggest talk tell told write wrote"
    ),
    "state": (
        "aim believe belong continue depend deserve enjoy face fear feel felt hope include intend involve knew know "
        "lack live look mean meant need own prefer reflect remain represent seem stand stay struggle think thought "
        "try understand wait want worry"
    ),
    "effect": (
        "boost cast cause deepen dominate fuel highlight intensify leave left mark mount overshadow prompt provoke "
        "raise signal spark threat trigger underline underscore"
    ),
}
_GAP = r"(?:\S+ ){0,4}"
_TURNING_POINTS = {
    "office": (
        r"sworn in|swears? in|inaugurat|t(?:ook|akes?) (?:office|over as|power)|elected|re-?elect|landslide|candidacy"
        rf"|(?:won|wins?|lost|loses?|secure[sd]) {_GAP}(?:election|term|presidency|vote|victory|leadership|primary)"
        rf"|(?:bec[ao]mes?|appointed|named|nominated|chosen) {_GAP}(?:as|president|minister|leader|chief|first|chair)"
        rf"|concede[sd] defeat|(?:run|running|stand) for {_GAP}(?:president|governor|senat|elect|mayor|leader)"
    ),
    "leaving": (
        r"resign|st(?:ep(?:s|ped|ping)?|ands?|ood) (?:down|aside)|quits?\b|retire[sm]|retired (?:from|as)|sack(?:s|ed)"
        r"|fire[sd] (?:as|from|by|him|her|his|its)|oust|impeach|dismissed (?:as|from)|drop(?:s|ped) out|suspend(?:s|ed)"
        r"|stripped|banned|expelled|overthr[eo]w|toppl|coup\b|exile|leave of absence"
    ),
    "life": (
        r"g[ai]ve[ns]? birth|(?:was|is|been) born|birth of|marr(?:y|ie[sd])\b|wedding|engage(?:ment|d to)|divorc"
        r"|separat(?:ion|ed|ing)|split (?:up|from)|pregnan|father(?:ed|ing)|graduat|diagnos|surgery|hospitali[sz]ed"
        r"|admitted to (?:a )?hospital|heart attack|cancer|transplant"
    ),
    "death": (
        r"die[sd]\b|(?:found|shot) dead|(?:was|were|is|been) (?:killed|shot|murdered)|assassinat|executed|hanged"
        rf"|suicide|funeral|kill(?:s|ed|ing) {_GAP}(?:\d+|people)|sank|sinks|exploded|erupted|collapsed|crashed"
    ),
    "verdict": (
        r"convict(?:s|ed)|guilty|acquit|sentence[ds]|jailed|cleared of|mistrial|overturn|quash|uph[eo]ld|pardon|parole"
        rf"|(?:los[te]s?|w[io]ns?|reject\w*|dismiss\w*) {_GAP}appeal|grant\w* {_GAP}(?:asylum|bail)"
        rf"|drop(?:s|ped)? {_GAP}(?:charges|case|investigation|inquiry)|(?:released|freed) (?:from|on)"
        r"|(?:court|judges?) (?:has |have )?(?:rule|order|award)"
    ),
    "charge": (
        rf"arrest(?:ed|s| warrant)|charged|indict|detained|extradit|sue[sd]\b|file[sd] {_GAP}(?:\w*suit|complaint)"
        rf"|trial {_GAP}(?:beg[aiu]n|open)|(?:went|goes) on trial|(?:open|launch)(?:s|ed) {_GAP}(?:investigat|inquiry)"
    ),
    "deed": (
        r"bankrupt|takeover|merger|acquire[sd]|unveil(?:s|ed)|launche[sd]|ceasefire|invade|admit(?:s|ted)|confess"
        rf"|(?:sign|pass)(?:e?s|ed) {_GAP}(?:law|treaty|deal|agreement|bill|accord)|apologi[sz]e[sd]|first time"
        rf"|declare[sd] {_GAP}(?:war|emergency|independence)|historic"
        rf"|(?:won|wins|awarded) {_GAP}(?:prize|title|award|gold|medal)"
    ),
    "announcement": r"announce[sd]",
}
TURNING_POINT = re.compile(r"\b(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _TURNING_POINTS.items()) + ")")
"""Matches a phrase for a turning point in a lower-case text. The name of the group that matched is its kind."""
_STEMMER = Stemmer.Stemmer("english")
_BY_STEM = {stem: name for name, words in _CLASSES.items() for stem in _STEMMER.stemWords(words.split())}


@lru_cache(65_536)
def meaning(word: str) -> str | None:
    """Finds the class of a word in lower case, in any of its forms."""
    return _BY_STEM.get(_STEMMER.stemWord(word))
