"""A researcher's own strategies, from their own modules."""

import shutil
import sys
from pathlib import Path

import pytest
from scripted import DEMO, write_dataset

import tls_assets
from tls_assets.defs.definitions import with_users_edges
from tls_assets.defs.jobs import graph
from tls_assets.experiment.loading import specs

EXAMPLES = Path(__file__).parents[2] / "examples"
LATEST = ("clusters.pool=3", "milestones.pool=3", "selection.strategy=my_strategies:Latest")
FLAGGED = "SELECT flags LIKE '%out of date%' FROM leaderboard"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))


def computed(tallies):
    return [asset for asset, tally in tallies.items() if tally["computed"]]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_editing_its_source_recomputes_its_stage(tls, tmp_path, monkeypatch):
    tls.add(DEMO)
    (spec,) = specs("datewise", LATEST, "e")
    tls.compute_spec(spec)
    days = [day for (day,) in tls.sql("SELECT date FROM milestones ORDER BY date")]
    chosen = "SELECT list(date ORDER BY date) FROM timelines"
    assert tls.one(chosen) == days[-6:]
    assert tls.one("SELECT count(DISTINCT date) FROM timeline_sources") == 6
    assert tls.one("SELECT settings ->> 'strategy' FROM lineage WHERE asset = 'timelines'") == "my_strategies:Latest"

    # As the sensor does, from another folder.
    monkeypatch.chdir(tmp_path.parent)
    assert computed(tls.compute_spec(spec)) == []
    edit(tmp_path / "my_strategies.py", ".tail(", ".head(")
    assert tls("sql", FLAGGED, "--format", "csv").out.split()[-1] == "True"
    assert computed(tls.compute_spec(spec)) == ["timelines", "metrics"]
    assert (tls.one(chosen), tls.one(FLAGGED)) == (days[:6], False)


def test_a_package_with_an_entry_point_and_a_helper_module(tls, tmp_path):
    package, info = tmp_path / "lib" / "theirs", tmp_path / "lib" / "theirs-1.0.dist-info"
    files = {
        package / "__init__.py": "",
        package / "limits.py": "MOST = 2\n",
        package / "short.py": "from tls_assets import Strategy\nfrom .limits import MOST\n"
        "class Short(Strategy):\n    needs = {'milestones'}\n"
        "    def run(self, given):\n        return given['milestones'].head(MOST)\n",
        info / "METADATA": "Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n",
        info / "entry_points.txt": "[tls_assets.strategies]\nshort = theirs.short:Short\n",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    sys.path.append(str(package.parent))
    tls.add(DEMO)
    for most in (2, 3):
        (package / "limits.py").write_text(f"MOST = {most}\n")
        tls.compute("pubcount", "selection.strategy=short")
        assert tls.one("SELECT count(*) FROM timelines") == most


def test_it_may_have_a_prompt(tls, server, tmp_path):
    tls.add(DEMO)
    model = f"generator.base_url={server.url}", "generator.model=scripted", "judge.enabled=false"
    settings = *LATEST[:2], "selection.strategy=my_strategies:TurningPoints", *model
    calls = tls.compute("datewise", *settings)["timelines"]["model_calls"]
    assert calls == len(server.requests) == tls.one("SELECT count(DISTINCT text) FROM milestones")
    edit(tmp_path / "turning-point.txt", "turning point", "landmark")
    assert computed(tls.compute("datewise", *settings))[0] == "timelines"
    assert "landmark" in tls.one("SELECT prompt FROM lineage WHERE asset = 'timelines'")


def test_it_may_have_a_learner(tls, tmp_path):
    busy = "clusters.strategy=my_strategies:BusyDays"
    tls.add(write_dataset(tmp_path / "d", topics=3))
    assert tls.compute("datewise", busy)["rankers"]["computed"] == 3
    assert tls.sql("SELECT DISTINCT learner FROM rankers") == [("busy-days",)]
    assert tls.one("SELECT date_f1 FROM leaderboard") > 0.5
    edit(tmp_path / "my_strategies.py", '"articles").log1p()', '"articles").sqrt()')
    assert computed(tls.compute("datewise", busy))[:3] == ["examples", "rankers", "clusters"]
    tls.add(DEMO, "alone")
    with pytest.raises(tls_assets.InputError, match="needs other topics"):
        tls.compute("datewise", busy, dataset="alone")


@pytest.mark.parametrize(
    ("old", "new", "setting", "message"),
    [
        ("", "", "selection.strategy=nowhere:Latest", "no module 'nowhere'"),
        ("", "", "selection.strategy=my_strategies:Lates", "has no class 'Lates'"),
        ("", "", "selection.min_sise=2", "Did you mean 'min_size'"),
        ("", "", "snippets.strategy=my_strategies:Latest", "can read only: corpus"),
        ("class Latest(Strategy):", "class Latest(Strategy)", "", "line 10"),
        ("import polars as pl", "import polar as pl", "", "line 5: ModuleNotFoundError"),
        ("self.min_size)", "1 / 0)", "", "line 18: ZeroDivisionError"),
        ('"milestones", "l"', '"milestones"', "", "read 'l', and was given only: milestones"),
        (".tail(given.dates)", '.select("date")', "", "returned no column 'text'"),
        (".tail(given.dates)", ".to_dicts()", "", "should return a Polars frame"),
    ],
)
def test_mistakes_are_named(tls, tmp_path, old, new, setting, message):
    edit(tmp_path / "my_strategies.py", old, new)
    settings = [part for each in filter(None, (*LATEST, setting)) for part in ("--set", each)]
    outcome = tls("summarize", DEMO / "Thai_cave_rescue" / "articles.jsonl", "--method", "datewise", *settings)
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err


def test_its_edges_join_the_graph(tls, tmp_path):
    edit(tmp_path / "my_strategies.py", '"milestones", "l"', '"milestones", "l", "reference"')
    tls.add(DEMO)
    tls.compute("datewise", *LATEST)

    def edges(defs):
        return {
            (dep.asset_key.path[0], spec.key.path[0]) for spec in defs.resolve_all_asset_specs() for dep in spec.deps
        }

    assert edges(with_users_edges()) - edges(graph()) == {("reference_timelines", "timelines")}
