"""Carries out `tls import`: checks its options, fills them in from earlier imports, and guards against losses."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from tls_assets.chronology.merging import Edits
from tls_assets.chronology.sheets import read_edits
from tls_assets.corpus.benchmarks.layouts import read_benchmark
from tls_assets.corpus.query import parse_query
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import OWN_FILES, Part
from tls_assets.errors import InputError, closest
from tls_assets.files import Location
from tls_assets.output import printable
from tls_assets.pipeline.chronologies import Chronologies
from tls_assets.pipeline.status import Checker
from tls_assets.text.keywords import typed_keywords
from tls_assets.warehouse.catalogue import ensure_catalogue
from tls_assets.warehouse.datasets import Datasets, ImportReport, Topics
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


def _absolute(path: Location) -> str:
    return str(Path(path).expanduser().resolve())


def words_and_file(keywords: Sequence[Location]) -> tuple[list[str], Path | None]:
    """Parts what was given as keywords into words, and the JSON file that lists each topic's words."""
    files = [each for each in keywords if not isinstance(each, str) or each.lower().endswith(".json")]
    if len(files) > 1:
        raise InputError(f"--keywords takes one file, and {files[1]} is a second")
    return [str(each) for each in keywords if each not in files], Path(files[0]).expanduser() if files else None


def import_part(
    root: Location | None,
    path: Location | None,
    name: str | None,
    extend: bool,
    typed: Sequence[Location],
    topic: str | None,
    references: Sequence[Location],
    reading: Reading,
    query: str | None = None,
    edits: Location | None = None,
    overwrite: bool = False,
) -> ImportReport:
    """Checks the options of `tls import`, takes what they leave out from earlier imports, and imports."""
    if not (given := [each for each in (path, *references, edits) if each]):
        raise InputError("nothing to import: give the path of articles or of a benchmark, a --reference or --edits")
    name = Path(given[0]).stem if name is None else name
    words, keywords = words_and_file(typed)
    is_benchmark = bool(path and read_benchmark(Path(path), {}))
    if (words or topic or query) and (keywords or is_benchmark):
        raise InputError(
            "--keyword, --query and --topic are for your own articles. "
            "A benchmark or a --keywords file names its own topics"
        )
    if extend and overwrite:
        raise InputError("--add keeps a dataset's articles and --replace drops them. Give one of the two")
    reading.check()
    if query:
        parse_query(query)
    workspace = Workspace(root, create=not extend)
    ensure_catalogue(workspace)
    datasets = Datasets(workspace)
    # A reference or edits by themselves never replace a dataset's articles.
    extend = extend or (not path and (name in datasets.sources() or not references))
    known = {each.name: each.keywords for each in datasets.topics(datasets.choose(name)).values()} if extend else {}
    earlier = [each.part for each in datasets.sources()[name].parts] if extend else []
    last = {each: part for part in earlier for each in part.stories if each in known}
    queries = {each: part.queries[each] for each, part in last.items() if each in part.queries}
    # The keywords of a topic with a query hold the query's words too, and those select nothing.
    known |= {each: last[each].stories[each] for each in queries}
    if earlier and not is_benchmark:
        before = earlier[-1].reading
        reading = replace(
            reading, language=reading.language or before.language, timezone=reading.timezone or before.timezone
        )
    topic = topic or (next(iter(known)) if len(known) == 1 else name if words or query or not known else None)
    # Added articles go to every topic that selects them, unless one is named.
    stories = {topic: typed_keywords(words) or known.get(topic, [])} if topic else known
    queries = {each: own for each in stories if (own := queries.get(each) if query is None else query)}
    files = [_absolute(file) for file in references]
    where = (_absolute(path) if path else None, _absolute(keywords) if keywords else None)
    part, results, handed_in = Part(*where, stories, files, reading, queries), Results(workspace), []

    def check(topics: Topics) -> None:
        if not extend and name in datasets.sources():
            _check_losses(workspace, name, part, topics, allowed=overwrite)
        if edits:
            handed_in.append(_edits_for(Path(_absolute(edits)), reading, topics, topic, results))

    if path or references:
        report = datasets.add(name, part, extend=extend, check=check)
    else:
        report = ImportReport(name, datasets.sources()[name].parts[-1].layout, datasets.refresh(name), {}, True)
        check(report.topics)
    for each in handed_in:
        Chronologies(workspace, name).hand_in(*each)
    Checker(workspace).check_all()
    if bare := [
        each.name for each in report.topics.values() if each.references and each.articles and not each.keywords
    ]:
        log.warning(printable(f"no keywords for {', '.join(bare)}. Published scores use them: see --keywords."))
    return report


def _edits_for(
    path: Path, reading: Reading, topics: Topics, topic: str | None, results: Results
) -> tuple[str, Edits, pl.DataFrame]:
    """Reads a file of edits, and returns it with the name and the articles of the topic that it is for."""
    if (name := topic or (next(iter(topics)) if len(topics) == 1 else "")) not in topics:
        raise InputError(f"--edits is for one topic of the dataset. Name it with --topic. {closest(name, topics)}")
    corpus = results.read("corpus", topics[name].corpus)
    return name, read_edits(path, reading, corpus), corpus


def _check_losses(workspace: Workspace, name: str, part: Part, topics: Topics, *, allowed: bool) -> None:
    """Says what an import without `--add` drops. Unless that is `allowed`, it refuses what looks like a mistake.

    A file may be imported again, and a part of a dataset may replace the whole, if nothing has been added to it.
    """
    datasets, results = Datasets(workspace), Results(workspace)
    source, before = datasets.sources()[name], datasets.topics(name)
    decided = {holder.topic for holder in Chronologies(workspace, name).newest()} & before.keys()
    losses, is_mistake = [f"the edits of the topic {each!r}" for each in sorted(decided - topics.keys())], False
    stored = [each.corpus for each in before.values() if results.is_whole("corpus", each.corpus, quiet=True)]
    if stored and all(each.layout == OWN_FILES for each in source.parts):
        old, new = (
            pl.concat(results.read("corpus", each) for each in own)
            for own in (stored, [each.corpus for each in topics.values()])
        )
        if lost := len(old.join(new, on=["published", "title"], how="anti").join(new, on="text", how="anti")):
            losses.append(f"{lost} of the {len(old)} articles of {name}")
            is_other_file = part.path not in [each.part.path for each in source.parts]
            is_mistake = source.grows or (is_other_file and bool(decided or len(new.join(old, on="text", how="anti"))))
    if not allowed and (is_mistake or decided - topics.keys()):
        advice = "Use --add to keep what the dataset has, or --replace to drop it"
        raise InputError(f"this import would drop {' and '.join(losses)}. {advice}. Nothing was changed")
    if losses:
        log.warning(printable(f"this import replaces the dataset, and drops {' and '.join(losses)}."))
