"""tilse's Date-F1."""

from tls_assets.metrics.rouge import prf
from tls_assets.tilse.data.timelines import GroundTruth, Timeline


def evaluate_dates(pred: Timeline, groundtruth: GroundTruth) -> dict[str, float]:
    """Computes Date-F1 against all references together. An empty side scores 0, where tilse divides by zero."""
    predicted, expected = pred.get_dates(), groundtruth.get_dates()
    hits = len(predicted & expected)
    return prf(hits, len(predicted), hits, len(expected))
