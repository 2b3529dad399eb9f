"""Lists the English words that show where a clause begins and what its verb is."""

from typing import Literal

Form = Literal["past", "present", "bare", "modal"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("is are was were am be been being isn't aren't wasn't weren't")
HAVE = _words("has have had hasn't haven't hadn't")
MODALS = _words("will won't would wouldn't shall can can't cannot could couldn't may might must should shouldn't")
AUXILIARIES = BE | HAVE | MODALS | _words("did does do didn't doesn't don't")
BETWEEN_VERBS = _words("not also now just already never since today yesterday all")
PLANNED = _words("expected due set scheduled poised likely going about slated preparing")
BEFORE_ADJECTIVES = _words("newly recently most more former s")
OPENERS = _words("however meanwhile earlier later last also then now early late according")
DETERMINERS = _words("a an the his her its their our my your this these those another some any no every each")
PRONOUNS = _words("he she it they him them his her its their this that these those both there such")
FIRST_PERSON = _words("i we you my our your me i'm i've i'd i'll we're we've we'll you're let's")
PREPOSITIONS = _words(
    "of in on at for with by from to into over under against about between among through during without across around "
    "near towards amid despite within outside inside per than including like"
)
LIMITS = _words("since until till by before after for to through than about over of from between dated")
RELATIVES = _words("who which whose whom where")
SUBORDINATORS = _words(
    "after before when while since as because although though if unless until following whether once whereas despite "
    "amid ahead"
)
REPORTING = _words(
    "said says say told tells announced announces reported reports confirmed confirms revealed reveals added warned "
    "warns claimed claims admitted admits disclosed stated emerged heard according learned showed declared insisted"
)
_IRREGULAR_PAST = _words(
    "was were had did didn't wasn't weren't hadn't said told took made came went gave began held met left won lost "
    "fell rose saw sent found got put hit shot struck broke spoke led sold bought paid ran drew flew fled wrote "
    "became brought sank swore threw withdrew quit shut cut set fought sought stood kept laid heard chose drove blew "
    "swept overthrew upheld undertook beat caught spent built dealt slid sped shook tore woke knew thought felt meant "
    "grew hung lent sat slew stole stuck swung taught understood wept wore burst spread split hurt cost overran "
    "forbade overcame oversaw retook rang rode sang shrank sprang bore dug fed hid lit shed"
)
_PARTICIPLES = _words(
    "been taken given gone begun fallen risen seen broken spoken run drawn flown written become come sunk sworn "
    "thrown withdrawn chosen driven blown overthrown undertaken beaten shaken torn known grown stolen shown done born "
    "slain hidden frozen"
)
AFTER_AUXILIARIES = BE | _PARTICIPLES | PLANNED | {"have"}
_NO_PAST = _words(
    "need speed indeed seed feed breed greed exceed proceed succeed bed red hundred naked sacred wed shed"
)
_VERBS = _words(
    "abandon accept accuse acquit add admit adopt agree aim allow announce apologise apologize appeal appear appoint "
    "approve argue arrest arrive ask attack attend avoid award back ban beat become begin believe blame block boost "
    "break bring build buy call cancel capture carry cause celebrate challenge charge choose claim clash clear close "
    "collapse come concede condemn confirm consider continue convict crash criticise criticize cut declare defeat "
    "defend defy delay deliver demand denounce deny describe destroy detain die discover discuss dismiss dissolve "
    "downgrade draw drop elect emerge end endorse enter erupt escape expect expel explain explode extend face fail "
    "fall fear feel fight file find fine fire flee fly force form free gather get give go grant grow hail halt hand "
    "happen head hear help hint hit hold hope impose include insist intend interview invite issue jail join keep kill "
    "know land launch lead leave lie lift live look lose make mark mean meet miss move name need nominate offer open "
    "oppose order oust overturn pass pay pick plan plead pledge plunge praise predict prepare present promise propose "
    "protest publish pull push put quit raid raise rally reach receive recover refuse reject release remain remove "
    "reopen replace report resign respond resume retire return reveal rise rule run sack say secure see seek seem "
    "seize sell send sentence set settle shoot show shut sign sink slam speak spread stand start stay step stop storm "
    "strike sue suffer suggest surpass surrender survive suspend take talk tell test testify think threaten throw top "
    "try turn unveil uphold urge use veto visit vote vow wait walk want warn welcome win withdraw work write"
)
_PRESENT = _words(
    "is are am has have does do isn't aren't hasn't haven't doesn't don't it's there's that's he's she's"
) | {
    verb[:-1] + "ies"
    if verb[-1] == "y" and verb[-2] not in "aeo"
    else verb + ("es" if verb.endswith(("s", "sh", "ch", "o")) else "s")
    for verb in _VERBS
}
_FORMS: dict[str, Form] = {
    **dict.fromkeys(_VERBS, "bare"),
    **dict.fromkeys(_PRESENT, "present"),
    **dict.fromkeys(_IRREGULAR_PAST, "past"),
    **dict.fromkeys(MODALS, "modal"),
}


def verb_form(word: str) -> Form | None:
    """Gives the form of a word in lower case, if it can be a finite verb."""
    regular = word.endswith("ed") and word not in _NO_PAST and "-" not in word
    return _FORMS.get(word) or ("past" if regular else None)
