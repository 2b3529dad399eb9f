"""The rules for a result whose questions fell back: when it is flagged, and when it doesn't count."""

from collections.abc import Mapping

_ASKS_OF_EACH_TEXT_ONCE = ("snippets", "milestones")
_BANDS = ((0.05, "up to 5%"), (0.2, "5% to 20%"), (0.5, "20% to 50%"), (1, "over 50%"))


def mostly_fell_back(asset: str, counts: Mapping[str, int], max_rate: float) -> bool:
    """Says whether so many of a result's questions got no answer that it doesn't count as computed."""
    # One refused article must never fail a topic, though later stages put its text into many of their questions.
    failed = counts.get("fallbacks", 0) - (0 if asset in _ASKS_OF_EACH_TEXT_ONCE else counts.get("refusals", 0))
    return failed > max(1, max_rate * counts.get("questions", 0))


def fallback_flags(counts_by_asset: Mapping[str, Mapping[str, int]]) -> list[str]:
    """Returns a flag for each method stage that fell back. Its rate is given as a band, so that tasks share flags."""
    rates = {
        asset: counts["fallbacks"] / counts["questions"]
        for asset, counts in counts_by_asset.items()
        if counts.get("fallbacks") and counts.get("questions") and asset != "alignments"
    }
    return [
        f"fallbacks in {asset}: {next(band for most, band in _BANDS if min(rate, 1) <= most)}"
        for asset, rate in sorted(rates.items())
    ]
