"""The experiments that a workspace has been asked to run, so that the UI and the sensor can load them again."""

import json
import logging
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from tls_assets.errors import InputError, closest
from tls_assets.experiment.loading import Spec, spec_named, specs
from tls_assets.experiment.overrides import Overrides
from tls_assets.files import Location, digest
from tls_assets.warehouse.datasets import Datasets
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Partition:
    """An experiment on a dataset."""

    spec: Spec
    dataset: str
    topics: list[str] | None = None
    """The topics that have been asked for. None is all, including any added later."""

    @property
    def key(self) -> str:
        return f"{self.spec.name} on {self.dataset}"


def check_topics(topics: Collection[str], wanted: Sequence[str]) -> None:
    for name in wanted:
        if name not in topics:
            raise InputError(f"there is no topic {name!r}. {closest(name, topics)}")


def partitions_of(
    workspace: Workspace,
    experiment: Location,
    dataset: str | None,
    topics: Sequence[str],
    settings: Overrides,
    name: str | None,
) -> list[Partition]:
    """What the arguments of `tls run` ask for: one partition, or one for each point of a sweep."""
    found, datasets = specs(experiment, settings, name), Datasets(workspace)
    dataset = datasets.choose(dataset)
    if not set(topics) <= set(datasets.topics(dataset)):
        check_topics(datasets.preview(dataset), topics)
    return [Partition(spec, dataset, sorted(set(topics)) or None) for spec in found]


class Registry:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.root / "experiments"

    def all(self) -> dict[str, Partition]:
        partitions = []
        for path in self._folder.glob("*.json"):
            try:
                stored = json.loads(path.read_bytes())
                partitions.append(Partition(Spec(**stored["recipe"]), stored["dataset"], stored["topics"]))
            except (ValueError, TypeError, KeyError):
                log.info(f"{path} is damaged. Run its experiment again.")
        return {partition.key: partition for partition in sorted(partitions, key=lambda partition: partition.key)}

    def add(self, partition: Partition) -> None:
        known = self.all().get(partition.key)
        if known and partition.topics is not None:
            topics = None if known.topics is None else sorted({*known.topics, *partition.topics})
            partition = Partition(partition.spec, partition.dataset, topics)
        if partition != known:
            stored = {"recipe": asdict(partition.spec), "dataset": partition.dataset, "topics": partition.topics}
            self._workspace.keep_json(self._folder / f"{digest(partition.key)}.json", stored)

    def resolve(self, key: str) -> Partition:
        """A known partition, or the one that a key typed into the UI spells out."""
        known = self.all()
        if key in known:
            return known[key]
        name, separator, dataset = key.rpartition(" on ")
        if not separator:
            raise InputError(f"partition {key!r} should read like 'fs-llm-tls[selection.n=0.25] on demo'")
        return Partition(spec_named(name, [partition.spec for partition in known.values()]), dataset)
