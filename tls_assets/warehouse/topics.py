"""A topic as a store holds it: its tasks, and the content of its articles and references."""

from dataclasses import asdict, dataclass
from typing import Any

from tls_assets.corpus.dataset import story_label
from tls_assets.corpus.tasks import Task


@dataclass(frozen=True)
class StoredTopic:
    """A topic's tasks, and the names under which its articles and references are stored."""

    name: str
    keywords: list[str]
    articles: int
    corpus: str
    tasks: dict[int | None, Task]
    references: dict[int | None, str]
    """The content of each reference, where the topic has any."""

    @property
    def label(self) -> str:
        """What a prompt calls the topic."""
        return story_label(self.name, self.keywords)

    def files(self) -> list[tuple[str, str]]:
        """Lists its stored tables, each as its folder and content."""
        return [("corpus", self.corpus), *(("references", content) for content in self.references.values())]

    def rows(self) -> list[dict[str, Any]]:
        """Returns its rows for the ledger of imports, one for each task."""
        shared = {"topic": self.name, "keywords": self.keywords, "articles": self.articles}
        return [
            shared | asdict(task) | {"corpus_content": self.corpus, "reference_content": self.references.get(n)}
            for n, task in self.tasks.items()
        ]


def topics_of(rows: list[dict[str, Any]]) -> dict[str, StoredTopic]:
    """Reads the topics out of one entry of the ledger of imports."""
    topics: dict[str, StoredTopic] = {}
    for row in rows:
        new = StoredTopic(row["topic"], row["keywords"], row["articles"], row["corpus_content"], {}, {})
        topic = topics.setdefault(new.name, new)
        topic.tasks[row["reference"]] = Task(**{name: row[name] for name in Task.__dataclass_fields__})
        if row["reference_content"]:
            topic.references[row["reference"]] = row["reference_content"]
    return topics
