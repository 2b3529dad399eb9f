"""How the matcher weighs dates, so that it doesn't take one election, trial or race for another years away.

The network reads only texts, and its probabilities are cached. The dates are weighed afterwards, here.
docs/results.md says which topics the constants were chosen on.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from tls_assets.metrics.semantic import Pair
from tls_assets.metrics.terms import terms
from tls_assets.period import Period
from tls_assets.text.cleaning import as_prose

VERSION = 1
"""The version of these rules, which is part of a score's signature. Raise it with any change to them."""

_MONTH = 31
_FREE_DAYS = 35
"""The gap that costs nothing: a month, and the few days by which a right entry's date may already be off."""
_DAYS_A_LOGIT = 5
"""Beyond the free days, a pair loses one unit of log-odds in this many days."""
_MOST_DAYS = 90
"""The gap beyond which no verdict is sure enough, so that the network isn't asked."""
_SHARED_WORDS = 3.5
"""The log-odds gained by a prediction that holds all of the reference's words. Near in time, that is seldom chance."""


def is_too_far(gap: int) -> bool:
    """Says whether two entries that lie this many days apart are different events, whatever they say."""
    return gap > _MOST_DAYS


def log_odds(topic: str, reference: str, prediction: str, gap: int) -> float:
    """Gives the log-odds that a dated pair gains from its shared words, less those that it loses to a long gap."""
    expected, predicted, subject = (set(terms([as_prose(text)])) for text in (reference, prediction, topic))
    shared = len((expected & predicted) - subject) / max(1, len(expected - subject))
    return _SHARED_WORDS * shared - max(0, gap - _FREE_DAYS) / _DAYS_A_LOGIT


def adjusted(probability: float, change: float) -> float:
    """Adds `change` to a probability's log-odds."""
    odds_for = probability * math.exp(change)
    return round(odds_for / (odds_for + 1 - probability), 6)


def dated_candidates(
    ranked: Sequence[Sequence[Pair]], count: int, periods: Mapping[date, Period]
) -> list[tuple[Pair, int]]:
    """Chooses the pairs to judge, each with its gap in days. `periods` holds what each predicted date stands for.

    A reference milestone gets its `count` most similar entries, its own day's, and the most similar within a month.
    Gaps are counted after any shift of the whole timeline is taken off, so that such a shift changes no verdict.
    """
    shift = _common_shift([pair for pairs in ranked for pair in pairs[:count]])
    chosen = []
    for pairs in ranked:
        day = pairs[0].reference_date
        shifted = date.fromordinal(day.toordinal() + shift)
        gaps = [periods.get(pair.predicted_date, Period(pair.predicted_date)).days_from(shifted) for pair in pairs]
        best_near = next((n for n, gap in enumerate(gaps) if gap <= _FREE_DAYS), None)
        chosen += [
            (pair, gap)
            for n, (pair, gap) in enumerate(zip(pairs, gaps, strict=True))
            if n < count or n == best_near or pair.predicted_date in (day, shifted)
        ]
    return chosen


def _common_shift(similar: Sequence[Pair]) -> int:
    """Finds the number of days, up to a month, by which most similar entries lie after the reference's. Usually 0."""
    cosines = defaultdict(list)
    for pair in similar:
        if pair.days_apart <= _MONTH:
            cosines[(pair.predicted_date - pair.reference_date).days].append(pair.cosine)
    # One pair alone shows no shift of the whole.
    shifts = [days for days, found in cosines.items() if len(found) > 1]
    return max(shifts, key=lambda days: (sum(cosines[days]), -abs(days)), default=0)
