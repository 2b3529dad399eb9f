"""How the matcher weighs dates, so that it doesn't take one election, trial or race for another years away.

The network reads only texts, and its probabilities are cached. The dates are weighed afterwards, here.
docs/judge.md says which topics the constants were chosen on.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from tls_assets.metrics.semantic import Pair
from tls_assets.period import Period

VERSION = 2
"""The version of these rules, which is part of a score's signature. Raise it with any change to them."""

_MONTH = 31
FREE_DAYS = 35
"""The gap that costs nothing: a month, and the few days by which a right entry's date may already be off."""
_DAYS_A_LOGIT = 3
"""Beyond the free days, a pair loses one unit of log-odds in this many days."""
MOST_DAYS = 70
"""The gap beyond which no verdict is sure enough, so that the network isn't asked."""
_FARTHER, _EARLIER = 2, 3
"""The log-odds lost to a timelier approved entry: for each e-fold of the gap, and for lying before the event."""


def weighed(probability: float | None, gap: int | None) -> float | None:
    """Lowers a pair's probability by the days between its entries, to 0 beyond `MOST_DAYS`. An unknown gap is free."""
    days = abs(gap or 0)
    return 0.0 if days > MOST_DAYS else _lowered(probability, (days - FREE_DAYS) / _DAYS_A_LOGIT)


def prefer_timely(judged: Sequence[Pair], gaps: Sequence[int], threshold: float) -> list[Pair]:
    """Lowers the probability of each entry that has a timelier approved rival for the same reference milestone.

    Beside the report of an event, a like entry from before it is usually a preview, and a later one a consequence.
    The timeliest approved entry loses nothing, so this changes which entry is matched, and never whether one is.
    """
    costs = [_FARTHER * math.log1p(abs(gap)) + _EARLIER * (gap < 0) for gap in gaps]
    lowest: dict[int, float] = {}
    for pair, cost in zip(judged, costs, strict=True):
        if pair.verdict(threshold):
            lowest[pair.reference_index] = min(cost, lowest.get(pair.reference_index, cost))
    return [
        pair._replace(probability=_lowered(pair.probability, cost - lowest.get(pair.reference_index, cost)))
        for pair, cost in zip(judged, costs, strict=True)
    ]


def _lowered(probability: float | None, log_odds: float) -> float | None:
    """Takes log-odds off a probability, if they are positive."""
    if probability is None or log_odds <= 0:
        return probability
    odds_for = probability * math.exp(-log_odds)
    return round(odds_for / (odds_for + 1 - probability), 6)


def dated_candidates(
    ranked: Sequence[Sequence[Pair]], count: int, periods: Mapping[date, Period]
) -> list[tuple[Pair, int]]:
    """Chooses the pairs to judge, each with the days by which its entry is late. `periods` says what dates stand for.

    A reference milestone gets its `count` most similar entries, its own day's, and the most similar within a month.
    Gaps are counted after any shift of the whole timeline is taken off, so that such a shift changes no verdict.
    """
    shift = _common_shift([pair for pairs in ranked for pair in pairs[:count]])
    chosen = []
    for pairs in ranked:
        day = pairs[0].reference_date
        shifted = date.fromordinal(day.toordinal() + shift)
        gaps = [periods.get(pair.predicted_date, Period(pair.predicted_date)).days_from(shifted) for pair in pairs]
        best_near = next((n for n, gap in enumerate(gaps) if gap <= FREE_DAYS), None)
        chosen += [
            (pair, gap if pair.predicted_date > shifted else -gap)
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
