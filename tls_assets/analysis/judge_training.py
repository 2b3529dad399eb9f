"""Refits the matcher's head on a user's labels, or on another judge's stored verdicts."""

import io
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tls_assets.analysis.standalone_judge import Judging
from tls_assets.errors import InputError
from tls_assets.experiment.overrides import Overrides
from tls_assets.files import Location, digest, user_cache, write_whole
from tls_assets.metrics.audit import Audit, LabelledPair, auc, audit, best_threshold, classification
from tls_assets.metrics.matcher.dates import FREE_DAYS
from tls_assets.metrics.matcher.engine import matcher_identity, precision
from tls_assets.metrics.matcher.head import Head, features_revision
from tls_assets.output import counted
from tls_assets.progress import bar
from tls_assets.text.cleaning import as_prose
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)

_FOLDS = 5
_ENOUGH_FOR_A_THRESHOLD = 50
"""The pairs of each kind that it takes to choose a new threshold. With fewer, the best one is mostly chance."""


def stored_verdicts(workspace: Workspace, dataset: str, experiment: str) -> list[LabelledPair]:
    """Reads an experiment's verdicts as labelled pairs, with a person's label wherever there is one."""
    sql = """SELECT DISTINCT topic, predicted_text, reference_text, approved, abs(predicted_date - reference_date)
             FROM verdicts WHERE experiment = ? AND dataset = ? AND approved IS NOT NULL ORDER BY ALL"""
    if not (rows := query(workspace, sql, [experiment, dataset])[1]):
        raise InputError(f"{experiment!r} has no verdicts on {dataset}. Run it with the judge to learn from")
    return [LabelledPair(*row) for row in rows]


def train(
    pairs: Sequence[LabelledPair], source: str, output: Path, settings: Overrides, workspace: Location | None
) -> Audit:
    """Refits the matcher's head, writes it to `output`, and returns its audit by cross-validation."""
    near = [pair for pair in pairs if (pair.gap or 0) <= FREE_DAYS]
    if far := len(pairs) - len(near):
        log.info(f"{counted(far, 'pair')} left out: the head reads only texts, and theirs lie over a month apart")
    pairs = near
    same = np.array([pair.same for pair in pairs])
    folds_by = "topic" if len({pair.topic for pair in pairs}) > 1 else "reference entry"
    groups = [pair.topic if folds_by == "topic" else pair.reference for pair in pairs]
    if len(set(same)) < 2 or len(set(groups)) < 2:
        raise InputError(f"{source}: training needs pairs labelled yes and pairs labelled no, of several references")
    if output.exists() and not (output.is_file() and output.read_bytes().startswith(b'{"features":')):
        raise InputError(f"{output}: exists, and is no head of the matcher. Choose another --output")
    with Judging(settings, workspace) as judging:
        if not (start := judging.settings.matcher_head):
            raise InputError("only the matcher can be trained, and these settings name a language model")
        judging.trained_on([pair.reference for pair in pairs], "pairs")
        features = _features(pairs)
        before, (unseen, folds) = start.probabilities(features), _cross_validated(start, features, same, groups)
        head = start.refitted(features, same, [pair.reference for pair in pairs])
        if min(same.sum(), (~same).sum()) >= _ENOUGH_FOR_A_THRESHOLD:
            head = head.model_copy(update={"threshold": min(max(round(best_threshold(same, unseen), 2), 0.01), 0.99)})
        write_whole(output, head.model_dump_json().encode())
        return audit(pairs, unseen.tolist(), judging.cosines(pairs), head.threshold) | {
            "before": classification(same, before >= judging.settings.cut) | {"auc": auc(same, before)},
            "folds": folds,
            "folds_by": folds_by,
            "head": str(output),
            "signature": f"judge:{matcher_identity(head)}|threshold:{head.threshold}",
        }


def _cross_validated(start: Head, features: np.ndarray, same: np.ndarray, groups: list[str]) -> tuple[np.ndarray, int]:
    """Gives each pair's probability under a head that was refitted without its group, and the number of folds."""
    from sklearn.model_selection import GroupKFold

    unseen, folds = np.zeros(len(same)), min(_FOLDS, len(set(groups)))
    for fitted, left_out in GroupKFold(folds).split(features, groups=groups):
        unseen[left_out] = start.refitted(features[fitted], same[fitted]).probabilities(features[left_out])
    return unseen, folds


def _features(pairs: Sequence[LabelledPair]) -> np.ndarray:
    """Computes each pair's features. They are cached as they come, so that a later run pays only for new pairs."""
    from tls_assets.metrics.matcher.features import loaded_features

    folder = user_cache() / "matcher" / f"{features_revision()}-{precision()}"
    texts = [(pair.texts.topic, as_prose(pair.reference), as_prose(pair.prediction)) for pair in pairs]
    paths = {each: folder / f"{digest(each)}.npy" for each in texts}
    if missing := [each for each, path in paths.items() if not path.exists()]:
        with bar("reading", len(missing), "pair") as progress:
            for each, (_, features) in zip(missing, loaded_features(precision()).of(missing), strict=True):
                np.save(data := io.BytesIO(), features)
                write_whole(paths[each], data.getvalue())
                progress.update()
    return np.stack([np.load(paths[each]) for each in texts])
