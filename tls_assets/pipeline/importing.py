"""From the options of `tls import` to an import."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tls_assets.corpus.benchmarks.layouts import read_benchmark
from tls_assets.corpus.query import parse_query
from tls_assets.corpus.readers.records import Reading
from tls_assets.corpus.sources import Part
from tls_assets.errors import InputError
from tls_assets.files import Location
from tls_assets.output import printable
from tls_assets.pipeline.status import Checker
from tls_assets.text.keywords import typed_keywords
from tls_assets.warehouse.catalogue import ensure_catalogue, refresh
from tls_assets.warehouse.datasets import Datasets, ImportReport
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
    part = Part(*where, stories, files, reading, queries, _absolute(edits) if edits else None)
    report = datasets.add(name, part, extend=extend)
    Checker(workspace).check_all()
    refresh(workspace)
    if bare := [
        each.name for each in report.topics.values() if each.references and each.articles and not each.keywords
    ]:
        log.warning(printable(f"no keywords for {', '.join(bare)}. Published scores use them: see --keywords."))
    return report
