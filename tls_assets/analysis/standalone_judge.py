"""The judge outside any experiment, for `tls score --semantic`, `tls audit-judge` and `tls train-judge`."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np

from tls_assets.errors import InputError, ModelError
from tls_assets.experiment.loading import specs
from tls_assets.experiment.overrides import Overrides, overrides
from tls_assets.files import Location, user_cache
from tls_assets.llm.identity import Identities
from tls_assets.llm.model import Usage
from tls_assets.llm.runtime import Runtime
from tls_assets.metrics import semantic
from tls_assets.metrics.audit import NO_TOPIC, Audit, LabelledPair, audit
from tls_assets.metrics.caveats import length_ratios, score_flags
from tls_assets.metrics.judge import judge_candidates, probe, text_probabilities
from tls_assets.metrics.matcher.dates import weighed
from tls_assets.migration import migrate
from tls_assets.migration.calls import migrate_user_cache
from tls_assets.pipeline.resolving import judge_prompt
from tls_assets.text.cleaning import as_prose
from tls_assets.timeline import Timeline
from tls_assets.warehouse.ledger import newest_labels
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


class Judging:
    """A judge that is ready to be asked, set up from `judge.*` settings.

    It keeps its answers in the user's cache. If a workspace is named it keeps them there, and heeds its labels.
    """

    def __init__(self, settings: Overrides, workspace: Location | None) -> None:
        typed = overrides(settings)
        for setting in typed:
            if not setting.startswith(("judge.", "prompts.judge")):
                raise InputError(f"--set {setting}: only judge.* and prompts.judge have a meaning here")
        experiment = specs("fs-llm-tls", typed)[0].load()
        self.settings, self._prompt = experiment.judge, judge_prompt(experiment)
        migrate_user_cache()
        folder, self._labels = user_cache(), {}
        if workspace or os.environ.get("TLS_WORKSPACE"):
            migrate(workspace)
            opened = Workspace(workspace, create=True)
            folder, self._labels = opened.root, {label.pair: label.same for label in newest_labels(opened)}
        self._runtime, identities = Runtime(folder / "calls"), Identities(folder / "models")
        judge, encoder = self.settings.identity(identities), identities.of_encoder(self.settings.encoder)
        self._model = self._runtime.model(self.settings, judge, Usage(), "judging")
        self._encode = partial(self._runtime.encode, self.settings.encoder, encoder)
        self.signature = self.settings.signature(judge, encoder, self._prompt)
        log.info(f"judge: {judge}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runtime.close()

    def verdicts(self, prediction: Timeline, reference: Timeline, topic: str | None) -> list[semantic.Pair]:
        """Gives each candidate pair of two timelines with the judge's probability, and its label if it has one."""
        judge = self.settings
        if judge.probe:
            probe(self._model, self._prompt, judge.cut)
        predicted, expected = semantic.milestones(prediction, judge.unit), semantic.milestones(reference, judge.unit)
        ranked = semantic.ranked_pairs(predicted, expected, self._encode)
        judged = judge_candidates(
            self._model, self._prompt, topic or NO_TOPIC, ranked, judge.candidates, {}, judge.head_threshold
        )
        return [pair._replace(label=self._labels.get(pair.pair)) for pair in judged]

    def scores(
        self, prediction: Timeline, reference: Timeline, topic: str | None, folder_name: str | None = None
    ) -> dict[str, float | str | None]:
        """Computes the semantic metrics of a timeline. Without a topic, the matcher takes its folder's name for one."""
        judge = self.settings
        if not topic and folder_name and judge.kind == "matcher":
            topic = folder_name.replace("_", " ")
        pairs = self.verdicts(prediction, reference, topic)
        predicted, expected = (len(semantic.milestones(each, judge.unit)) for each in (prediction, reference))
        rows = semantic.signed_scores(
            pairs, predicted, expected, judge.cut, judge.epsilon, judge.matching, self.signature
        )
        values = {name: value for name, value, _ in rows}
        for flag in score_flags([values | length_ratios(prediction, reference)]):
            log.warning(f"the semantic scores of {topic or 'the prediction'} are flagged: {flag}")
        return values | {"signature": f"{self.signature}|matching:{judge.matching}"}

    def probabilities(self, pairs: Sequence[LabelledPair]) -> list[float | None]:
        """Gives the judge's probability for each pair. The matcher weighs the dates of those that have them."""
        asked = [pair.texts if self.settings.kind == "matcher" else pair.texts._replace(gap=None) for pair in pairs]
        answers = text_probabilities(self._model, self._prompt, asked)
        return [weighed(answer, pair.gap) for pair, answer in zip(asked, answers, strict=True)]

    def cosines(self, pairs: Sequence[LabelledPair]) -> np.ndarray:
        """Gives the encoder's cosine for each pair, which is the baseline of an audit."""
        vectors = self._encode([as_prose(text) for pair in pairs for text in (pair.reference, pair.prediction)])
        return np.asarray(np.sum(vectors[::2] * vectors[1::2], axis=1))

    def audit(self, pairs: Sequence[LabelledPair]) -> Audit:
        """Measures the judge against labelled pairs."""
        answers = self.probabilities(pairs)
        if all(answer is None for answer in answers):
            raise ModelError(f"the judge {self._model.identity} gave no Yes or No for any pair")
        seen = self.trained_on([pair.reference for pair in pairs], "pairs")
        figures = audit(pairs, answers, self.cosines(pairs), self.settings.cut)
        return figures | {"trained_on": seen, "signature": self.signature}

    def trained_on(self, references: Sequence[str], unit: str) -> int:
        """Counts those of these reference entries that the matcher learnt from, and warns if there are any."""
        if seen := head.seen(references) if (head := self.settings.matcher_head) else 0:
            log.warning(
                f"the matcher was trained on the reference entries of {seen} of these {len(references)} {unit}, "
                "so it judges them better than it would another story"
            )
        return seen
