"""The experiments that a workspace has run, so that the flags, the UI and the sensor can find them again."""

import json
import logging
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

from tls_assets.errors import InputError, closest
from tls_assets.experiment.loading import Spec, specs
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
    key: str | None = None
    """The key that Dagster lists it under. Without one it is retired, and is not re-evaluated."""

    def __str__(self) -> str:
        return f"{self.spec.name} on {self.dataset}"

    @property
    def id(self) -> str:
        """The name of its files in the workspace."""
        return digest(str(self))


def check_topics(topics: Collection[str], wanted: Sequence[str]) -> None:
    """Raises an error for the first wanted topic that doesn't exist."""
    for name in wanted:
        if name not in topics:
            raise InputError(f"there is no topic {name!r}. {closest(name, topics)}")


def partition_of(workspace: Workspace, spec: Spec, dataset: str | None, topics: Sequence[str]) -> Partition:
    """Puts an experiment on a dataset, after checking that the dataset and these topics exist."""
    datasets = Datasets(workspace)
    dataset = datasets.choose(dataset)
    if topics and not set(topics) <= set(datasets.topics(dataset)):
        check_topics(datasets.preview(dataset), topics)
    return Partition(spec, dataset, sorted(set(topics)) or None)


def partitions_of(
    workspace: Workspace,
    experiment: Location,
    dataset: str | None,
    topics: Sequence[str],
    settings: Overrides,
    name: str | None,
) -> list[Partition]:
    """Returns what the arguments of `tls run` ask for: one partition, or one for each point of a sweep."""
    return [partition_of(workspace, spec, dataset, topics) for spec in specs(experiment, settings, name)]


class Registry:
    """The files in a workspace's `experiments/`, one for each partition."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._folder = workspace.root / "experiments"

    def all(self) -> list[Partition]:
        """Lists every partition, in the order of their names."""
        return sorted(filter(None, (self.get(path.stem) for path in self._folder.glob("*.json"))), key=str)

    def get(self, partition_id: str) -> Partition | None:
        """Returns the partition with this id, if there is one."""
        path = self._folder / f"{partition_id}.json"
        try:
            stored = json.loads(path.read_bytes())
            return Partition(**stored | {"spec": Spec(**stored["spec"])})
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, KeyError):
            log.info(f"{path} is damaged. Run its experiment again.")
            return None

    def add(self, partition: Partition) -> Partition:
        """Stores a partition, which keeps the topics and the key that it had. Returns it as stored."""
        if known := self.get(partition.id):
            topics = known.topics and partition.topics and sorted({*known.topics, *partition.topics})
            partition = replace(partition, topics=topics, key=partition.key or known.key)
        return self.store(partition)

    def store(self, partition: Partition) -> Partition:
        """Stores a partition exactly as it is given."""
        self._workspace.keep_json(self._folder / f"{partition.id}.json", asdict(partition))
        return partition
