"""Random sequences of what users do. After each step, every unflagged score equals one computed from scratch.

`World` is the specification: it knows what the dataset should hold from the steps alone, and never asks the workspace.
"""

import json
import random
import shutil
import warnings
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache

import polars as pl
import pytest
from scripted import demo_articles, demo_reference

from tls_assets.api import open_workspace
from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.dataset import Topic, timeline_frame
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.tasks import tasks
from tls_assets.corpus.timeline_files import read_timeline
from tls_assets.errors import InputError
from tls_assets.experiment.loading import specs
from tls_assets.llm.identity import Identities
from tls_assets.llm.runtime import Runtime
from tls_assets.methods.fs_llm_tls.abstracts import Abstract
from tls_assets.metrics.averaging import dataset_score
from tls_assets.pipeline.computing import Computer
from tls_assets.pipeline.graph import Graph
from tls_assets.pipeline.registry import Partition
from tls_assets.pipeline.resolving import resolve
from tls_assets.pipeline.run import Run
from tls_assets.warehouse.catalogue import query
from tls_assets.warehouse.results import MemoryResults
from tls_assets.warehouse.topics import StoredTopic
from tls_assets.warehouse.workspace import Workspace

ARTICLES = [{"date": each["time"], "title": each["title"], "text": each["text"]} for each in demo_articles()]
STEPS = 8
SHOWN = """SELECT 'task', topic, ar1, list_contains(flags, 'out of date') FROM task_scores
           UNION ALL SELECT 'row', NULL, ar1, coalesce(flags LIKE '%out of date%', false) FROM leaderboard
           UNION ALL SELECT 'article', topic || '/' || title, NULL, NULL FROM corpus"""


@dataclass
class File:
    """One that was imported: what it holds now, and what it had given when the workspace last read it."""

    path: object
    topic: str
    now: frozenset | None
    held: frozenset = frozenset()


@dataclass
class World:
    tls: object
    folder: object
    server: object
    chance: random.Random
    articles: list = field(default_factory=list)
    references: list = field(default_factory=list)
    grows: bool = False
    n: float = 0.5
    shout: bool = False
    files: int = 0

    def _write(self, file):
        if file in self.articles:
            pl.DataFrame([ARTICLES[n] for n in self.chance.sample(sorted(file.now), len(file.now))]).write_csv(
                file.path
            )
        else:
            file.path.write_text(json.dumps([demo_reference()[n] for n in sorted(file.now)]))

    def _some(self, kind):
        total, least = (len(ARTICLES), 4) if kind is self.articles else (len(demo_reference()), 2)
        return frozenset(self.chance.sample(range(total), self.chance.randint(least, least + 2)))

    def _new(self, kind, topic, suffix):
        self.files += 1
        kind.append(File(self.folder / f"{self.files}.{suffix}", topic, self._some(kind)))
        self._write(kind[-1])
        return kind[-1].path

    def _seen(self, file, grows):
        return file.held if file.now is None else file.now | file.held if grows else file.now

    def _read(self):
        for file in self.articles:
            file.held = self._seen(file, self.grows)
        for file in self.references:
            file.held = self._seen(file, False)

    def _import(self, topic, *arguments):
        outcome = self.tls("import", "--name", "d", "--topic", topic, *arguments)
        assert outcome.code == 0, outcome.err
        self._read()

    def import_anew(self):
        self.articles, self.references, self.grows = [], [], False
        self._import(
            "a",
            "--replace",
            self._new(self.articles, "a", "csv"),
            "--reference",
            self._new(self.references, "a", "json"),
        )

    def add(self):
        topic, self.grows = self.chance.choice("abc"), True
        wanted = self.chance.random() < 0.5 or topic not in {file.topic for file in self.references}
        reference = ["--reference", self._new(self.references, topic, "json")] if wanted else []
        self._import(topic, "--add", self._new(self.articles, topic, "csv"), *reference)

    def replace_reference(self):
        topic = self.chance.choice(self.references).topic
        self._import(topic, "--add", "--reference", self._new(self.references, topic, "json"))

    def edit_source(self):
        kind = self.chance.choice([self.articles, self.references])
        file = self.chance.choice(kind)
        file.now = self._some(kind)
        self._write(file)

    def delete_source(self):
        file = self.chance.choice([*self.articles, *self.references])
        file.path.unlink(missing_ok=True)
        file.now = None

    def change_prompt(self):
        self.shout = not self.shout
        self.write_experiment(self.folder)

    def change_n(self):
        self.n = self.chance.choice([0, 0.5, 1])
        self.write_experiment(self.folder)

    def write_experiment(self, folder):
        (folder / "prompt.txt").write_text(Abstract.prompt_file.read_text() + "SHOUT" * self.shout)
        stages = (
            f'clusters.pool = 3\nmilestones.strategy = "abstract"\nselection = {{strategy = "hybrid", n = {self.n}}}'
        )
        path = self.server.experiment(folder / "e.toml", "datewise", f'{stages}\nprompts.milestones = "prompt.txt"')
        path.write_text(path.read_text() + "enabled = false\n")
        return specs(str(path))[0]

    def run(self, until="metrics", topics=()):
        partition = Partition(specs(str(self.folder / "e.toml"))[0], "d")
        with closing(Run(Workspace(self.tls.root), partition, topics, f"{self.chance.getrandbits(64):016x}")) as run:
            run.step(until)
        self._read()

    def run_in_part(self):
        topics = self.chance.choice([(), [self.chance.choice(self.articles).topic]])
        self.run(self.chance.choice(["snippets", "clusters", "timelines", "metrics"]), topics)

    def damage(self):
        by_folder = {}
        for path in sorted(self.tls.root.rglob("*")):
            name = path.relative_to(self.tls.root)
            if path.is_file() and path.stat().st_size and name.parts[0] not in ("locks", "workspace.json"):
                by_folder.setdefault(name.parts[0], []).append(path)
        path = self.chance.choice(self.chance.choice(list(by_folder.values())))
        path.write_bytes(path.read_bytes()[: self.chance.randrange(path.stat().st_size)])

    def dataset(self):
        """Each topic's articles and reference, with every source as it is now."""
        references = {file.topic: self._seen(file, False) for file in self.references}
        seen = [(file.topic, self._seen(file, self.grows)) for file in self.articles]
        return tuple(
            (topic, frozenset().union(*(own for name, own in seen if name == topic)), reference)
            for topic, reference in references.items()
        )


@cache
def corpus_of(numbers):
    return read_articles([ARTICLES[n] for n in sorted(numbers)], Reading(), Counter())


def from_scratch(world, scratch):
    """Each topic's scores, with nothing stored but the model's answers."""
    store, topics = MemoryResults(), {}
    for name, articles, days in world.dataset():
        (scratch / "reference.json").write_text(json.dumps([demo_reference()[n] for n in sorted(days)]))
        corpus, reference = corpus_of(articles), read_timeline(scratch / "reference.json")
        (task,) = tasks(Topic(name, [], corpus, [reference]), 0)
        # A topic with another's very articles or reference is its twin, so equal tables need equal names.
        contents = [f"articles {sorted(articles)}", f"reference {sorted(days)}"]
        store._frames |= dict(zip(contents, (corpus, timeline_frame(reference)), strict=True))
        topics[name] = StoredTopic(name, [], len(corpus), contents[0], {0: task}, {0: contents[1]})
    experiment = resolve(world.write_experiment(scratch).load(), Identities(scratch / "models"))
    graph = Graph(experiment.recipes(topics), "d", lambda _: topics, store)
    with closing(Runtime(scratch / "calls")) as runtime:
        computer = Computer(experiment, graph, runtime, "")
        found = {name: computer.ensure(*graph.nodes("metrics", name)) for name in topics}
    return {name: dict(store.read("metrics", r.content).select("metric", "value").rows()) for name, r in found.items()}


def check(world, expected, *, just_ran):
    rows = query(open_workspace(world.tls.root), SHOWN)[1]
    imported = {f"{file.topic}/{ARTICLES[n]['title']}" for file in world.articles for n in file.held}
    assert {name for kind, name, _, _ in rows if kind == "article"} == imported
    scores = [(kind, topic, value, flagged) for kind, topic, value, flagged in rows if kind != "article"]
    counted = [topic for kind, topic, _, _ in scores if kind == "task"]
    if just_ran:
        assert (sorted(counted), any(flagged for *_, flagged in scores)) == (sorted(expected()), False)
    for kind, topic, value, flagged in scores:
        if not flagged:
            own = [expected()[name] for name in ([topic] if kind == "task" else counted)]
            assert value == pytest.approx(dataset_score("ar1", own), abs=1e-12)


def test_unflagged_scores_are_true_and_no_article_is_lost(tls, server, tmp_path, request):
    (scratch := tmp_path / "scratch").mkdir()
    warnings.simplefilter("ignore")
    for seed in range(request.config.getoption("--sequences")):
        (folder := tmp_path / f"sources-{seed}").mkdir()
        world, known = World(tls, folder, server, random.Random(seed)), {}

        def expected(world=world, known=known):
            if (state := (world.dataset(), world.n, world.shout)) not in known:
                known[state] = from_scratch(world, scratch)
            return known[state]

        world.write_experiment(folder)
        world.import_anew()
        # Rankers are trained once there are three topics.
        for _ in range(world.chance.choice([0, 0, 4])):
            world.add()
        changes = [world.import_anew, world.add, world.replace_reference, world.edit_source, world.delete_source]
        changes += [world.change_prompt, world.change_n, world.run_in_part, world.damage]
        done = []
        for step in [
            world.run,
            *world.chance.choices([*changes, world.run], [1, 2, 1, 3, 1, 1, 1, 2, 3, 3], k=STEPS - 1),
        ]:
            done.append(step.__name__)
            try:
                step()
                check(world, expected, just_ran=step == world.run)
            except Exception as error:
                if "too few examples" in str(error):
                    # Tiny topics may have nothing to teach. Then a computation from scratch must be refused too.
                    with pytest.raises(InputError, match="too few examples"):
                        expected()
                    break
                error.add_note(f"sequence {seed}: {done}")
                raise
        shutil.rmtree(tls.root)
        server.requests.clear()
