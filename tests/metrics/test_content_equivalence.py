"""The view `content_equivalence` matches labels in SQL as the metrics match verdicts in Python."""

import random
from datetime import date, timedelta

from scripted import completion, write_topic

from tls_assets.metrics import semantic

DAYS = [date(2020, 1, 1) + timedelta(n) for n in range(12)]


def test_each_source_is_counted_under_the_experiments_matching(tls, server, tmp_path):
    def timeline(word):
        return [[str(day), [f"The {word} open gate number {n}."]] for n, day in enumerate(DAYS)]

    write_topic(tmp_path / "d" / "t", [("2020-01-01", "Boys enter a cave.")], [timeline("guards")])
    write_topic(tmp_path / "theirs" / "t", [], [timeline("wardens")[:7]])
    tls.add("d")
    experiment = server.experiment(tmp_path / "e.toml", more='[selection]\nstrategy = "files"\npath = "theirs"\n')
    server.script = lambda body: completion(0.99)
    for matching in ("best", "bipartite"):
        tls.compute(experiment, "judge.enabled=true", f"judge.matching={matching}", name=matching)
    counted = "SELECT experiment, ce, dace FROM content_equivalence WHERE source = '{}' ORDER BY experiment"
    assert tls.sql(counted.format("judge")) == tls.sql("SELECT experiment, ce, dace FROM leaderboard ORDER BY 1")
    assert [ce for _, ce, _ in tls.sql(counted.format("judge"))] == [12, 7]

    rows = tls.sql(f"SELECT pair, {', '.join(semantic.Pair._fields[:7])} FROM alignments WHERE experiment = 'best'")
    for share in (0, 0.2, 0.5, 1):
        draw = random.Random(share)
        labels = {pair: draw.random() < share for pair, *_ in sorted(rows)}
        (tmp_path / "sheet.csv").write_text("pair,same\n" + "".join(f"{p},{same}\n" for p, same in labels.items()))
        assert tls("labels", "import", "sheet.csv", "--by", f"by {share}").code == 0
        pairs = [semantic.Pair(*fields, float(labels[pair])) for pair, *fields in rows]
        matched = {
            matching: semantic.match([p for p in pairs if p.probability], matching)
            for matching in ("best", "bipartite")
        }
        expected = [(name, len(own), sum(pair.days_apart == 0 for pair in own)) for name, own in matched.items()]
        assert tls.sql(counted.format(f"by {share}")) == expected
