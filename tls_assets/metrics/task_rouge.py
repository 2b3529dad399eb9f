"""Checks the timelines of one task, then returns their timeline ROUGE with its signature."""

import logging
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from tls_assets.corpus.days import parse_day
from tls_assets.errors import InputError
from tls_assets.metrics import rouge
from tls_assets.metrics.terms import Tokenizer, terms, unseen_share
from tls_assets.timeline import Timeline

log = logging.getLogger(__name__)

_UNSEEN_LIMIT = 0.02
_TABLE_NAMES = {
    "align+ m:1": "ar",
    "concat": "concat_rouge",
    "agreement": "agreement_rouge",
    "align": "align_rouge",
    "align+": "align_plus_rouge",
    "window": "window_rouge",
}


def score(prediction: Timeline, references: Sequence[Timeline], *, tokenizer: Tokenizer = "standard") -> dict[str, Any]:
    """Computes ROUGE-1 and -2 in every variant, and Date-F1, of one timeline against one or more references."""
    if tokenizer not in ("standard", "unicode"):
        raise InputError(f'tokenizer: expected "standard" or "unicode", not {tokenizer!r}')
    predicted = checked(prediction, "the prediction")
    expected = [checked(reference, f"reference {n}") for n, reference in enumerate(references, 1)]
    if not expected or not all(expected):
        raise InputError("a reference is empty, so there is nothing to score against")
    named = {"the prediction": predicted} | {f"reference {n}": timeline for n, timeline in enumerate(expected, 1)}
    for name, timeline in named.items():
        if caveat := _caveat(timeline, tokenizer):
            log.warning(f"{name} {caveat}")
    return rouge.timeline_rouge(predicted, expected, tokenizer) | {
        "signature": rouge.signature(len(expected), tokenizer)
    }


def checked(timeline: Any, name: str) -> Timeline:
    """Brings a timeline to its plain form: days as keys, and lists of sentences with composed accents as values."""
    if not isinstance(timeline, Mapping):
        raise InputError(f"{name} should map dates to lists of sentences, as read_timeline's result does")
    result: Timeline = {}
    for key, summary in timeline.items():
        if not isinstance(summary, list | tuple) or not all(isinstance(sentence, str) for sentence in summary):
            raise InputError(f"{name}, {key}: expected a list of sentences, not {summary!r:.60}")
        result.setdefault(parse_day(key, name), []).extend(unicodedata.normalize("NFC", each) for each in summary)
    return result


def _caveat(timeline: Timeline, tokenizer: Tokenizer) -> str | None:
    """Says why a timeline's score may mislead, if there is a reason."""
    sentences = [sentence for summary in timeline.values() for sentence in summary]
    if not timeline:
        return "is empty, and scores 0"
    if tokenizer == "standard" and (share := unseen_share(sentences)) > _UNSEEN_LIMIT:
        return (
            f"seems not to be English: standard ROUGE can't see {share:.0%} of its letters. "
            'The tokenizer "unicode" (--tokenizer unicode) sees them all'
        )
    hidden = sum(bool(terms([each.partition("<")[2].replace("<", " ")])) for each in sentences)
    if tokenizer == "standard" and hidden:
        return f'has "<" in {hidden} sentences, which hides the words after it from ROUGE, as in tilse. Take it out'
    if not any(terms([sentence], tokenizer) for sentence in sentences):
        return "has no word that ROUGE counts, so ROUGE is 0"
    return None


def flattened(scores: dict[str, Any]) -> dict[str, float]:
    """Gives the scores under their names in the `metrics` relation."""
    triples = {f"{name}{n}": scores[variant][f"rouge_{n}"] for variant, name in _TABLE_NAMES.items() for n in (1, 2)}
    dates = scores["date_f1"]
    flat = {"date_f1": dates["f_score"], "date_p": dates["precision"], "date_r": dates["recall"]}
    for name, triple in triples.items():
        flat |= {name: triple["f_score"], f"{name}_p": triple["precision"], f"{name}_r": triple["recall"]}
    return flat
