import pytest

from tls_assets import InputError
from tls_assets.experiment.loading import presets, specs


@pytest.mark.parametrize("preset", presets())
def test_the_judge_is_on_only_where_a_model_is_needed_anyway(preset):
    assert specs(preset)[0].load().judge.enabled == (preset in ("fs-llm-tls", "llm-tls", "cascade"))


def test_names_and_sweeps(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('extends = "llm-tls"\n[Selection]\nstrategy = "hybrid"\n[sweep]\nselection.n = [0, 0.25]\n')
    found = specs(str(path), ["judge.epsilon=1"])
    assert [spec.name for spec in found] == [
        "mine[judge.epsilon=1,selection.n=0]",
        "mine[judge.epsilon=1,selection.n=0.25]",
    ]
    assert (found[1].load().selection.n, found[1].load().clusters.strategy) == (0.25, "pair-checks")
    assert specs("fs-llm-tls", ["selection.strategy=top"], "short")[0].name == "short"


def test_a_name_holds_only_the_settings_that_tell_experiments_apart():
    assert specs("editorial", ["judge.kind=matcher"])[0].name == "editorial"
    travel = ["generator.base_url=http://127.0.0.1:1/v1", "generator.concurrency=2", "generator.max_calls=9"]
    assert specs("fs-llm-tls", [*travel, "generator.model=m"])[0].name == "fs-llm-tls[generator.model=m]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[selection]\nn = 2", r"x.toml: selection.n: .*less than or equal to 1, not 2"),
        ("[selection]\ncandidate = 2", "Did you mean 'candidates'"),
        ("[selecton]\nn = 0", "Did you mean 'selection'"),
        ("[judge]\nepsilom = 0", "Did you mean 'epsilon'"),
        ('[clusters]\nstrategy = "hdbcsan"', "Did you mean 'hdbscan'"),
        ('[clusters]\nstrategy = "dates"', "needs snippets.strategy = 'sentences'"),
        ('extends = "x.toml"', "extends itself"),
        ('extends = "datwise"', "Did you mean 'datewise'"),
        ("[selection\n", "line 1"),
        ('[generator]\nbase_url = "http://me:s3cret@127.0.0.1/v1"', "TLS_API_KEY and not in the address$"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "x.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        specs(str(tmp_path / "x.toml"))
