"""The edges of the asset graph, from what the strategies declare that they may read."""

from collections.abc import Iterable

from tls_assets.experiment.settings import Experiment
from tls_assets.methods.built_in import BUILT_IN
from tls_assets.methods.common import corrections
from tls_assets.pipeline.training import Examples, Trained
from tls_assets.scoring.stages import SCORING_STAGES
from tls_assets.stages import SECTIONS, STAGES

_IMPORTED = {
    "corpus": "corpus",
    "reference": "reference_timelines",
    **dict.fromkeys(("topic", "keywords", "window", "l", "k", "scored"), "tasks"),
}


def upstream(experiments: Iterable[Experiment] = ()) -> dict[str, list[str]]:
    """For each asset, those that some strategy of it may read: a built-in one, or one of these experiments'."""
    kinds = {asset: list(BUILT_IN[section].values()) for asset, section in SECTIONS.items()}
    kinds |= {"examples": [Examples], "rankers": [Trained], **SCORING_STAGES}
    reads = {asset: {name for kind in kinds[asset] for name in kind.needs} for asset in STAGES}
    reads["timelines"] |= corrections.NEEDS
    for experiment in experiments:
        for asset, strategy in experiment.strategies().items():
            reads[asset] |= strategy.reads()
    known = _IMPORTED | {asset: asset for asset in STAGES}
    return {asset: sorted({known[name] for name in names if name in known}) for asset, names in reads.items()}
